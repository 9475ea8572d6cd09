-- Each regime's coverage, width and error, over its splits.
select
    regime,
    max(n_splits) as n_splits,
    max(mean) filter (where metric = 'coverage') as coverage,
    max(sd) filter (where metric = 'coverage') as coverage_sd,
    max(mean) filter (where metric = 'mean_width') as mean_width,
    max(mean) filter (where metric = 'mae') as mae,
    max(mean) filter (where metric = 'rmse') as rmse,
    max(mean) filter (where metric = 'interval_score') as interval_score
from regime_summary
where run_id = $run_id
group by regime
order by regime <> $regime, regime;
