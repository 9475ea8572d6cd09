-- Each run's verdict, with its coverage, width and error in the regime that is listed for it.
with chosen as (
    select
        unnest([$run_ids]) as run_id,
        unnest([$regimes]) as regime
),

tests as (
    select
        test.run_id,
        max(test.coverage) filter (where test.kind = 'all') as coverage,
        min(test.coverage) filter (where test.kind = 'value_band') as worst_band
    from coverage_tests as test
    inner join chosen using (run_id, regime)
    group by test.run_id
),

errors as (
    select
        summary.run_id,
        max(summary.mean) filter (where summary.metric = 'mean_width') as mean_width,
        max(summary.mean) filter (where summary.metric = 'mae') as mae,
        max(summary.mean) filter (where summary.metric = 'interval_score') as interval_score
    from regime_summary as summary
    inner join chosen using (run_id, regime)
    group by summary.run_id
)

select
    errors.run_id,
    tests.coverage,
    tests.worst_band,
    errors.mean_width,
    errors.mae,
    errors.interval_score,
    judged.n_fails,
    judged.verdict,
    -- Single precision keeps the last bits of a sum from breaking a tie.
    isfinite(errors.interval_score)
    and row_number() over (order by errors.interval_score::float, errors.run_id) = 1
        as has_lowest_score,
    count(case when judged.verdict = 'fails' then 1 end) over () as n_failing_runs
from errors
inner join run_verdicts as judged using (run_id)
left join tests using (run_id)
order by errors.run_id;
