-- One row per regime and metric of `split_metrics`, summarised over the regime's splits.
create view regime_summary as
with stacked as (
    select
        run_id,
        regime,
        unnest(['coverage', 'mean_width', 'mae', 'rmse', 'interval_score']) as metric,
        unnest([coverage, mean_width, mae, rmse, interval_score]) as figure
    from split_metrics
)

select
    run_id,
    regime,
    metric,
    avg(figure) as mean,
    case when isfinite(max(figure)) then stddev_samp(finite_or_null(figure)) end as sd,
    min(figure) as min,
    max(figure) as max,
    count(*) as n_splits
from stacked
where figure is not null
group by run_id, regime, metric;
