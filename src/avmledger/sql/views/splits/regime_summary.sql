-- One row per regime and metric of `split_metrics`, summarised over the regime's splits. Random
-- splits count alike. The others test different sales in each split, so their mean is over sales.
create view regime_summary as
with stacked as (
    select
        run_id,
        regime,
        unnest(['coverage', 'mean_width', 'mae', 'rmse', 'interval_score']) as metric,
        unnest([coverage, mean_width, mae, rmse, interval_score]) as figure,
        n_test
    from split_metrics
)

select
    run_id,
    regime,
    metric,
    case
        when count(*) = 1 or regime = 'random' then avg(figure)
        when metric = 'rmse' then sqrt(sum(n_test * figure * figure) / sum(n_test))
        else sum(n_test * figure) / sum(n_test)
    end as mean,
    case when isfinite(max(figure)) then stddev_samp(finite_or_null(figure)) end as sd,
    min(figure) as min,
    max(figure) as max,
    count(*) as n_splits
from stacked
where figure is not null
group by run_id, regime, metric;
