-- Each run's coverage by value band, in the regime that is listed for it.
with chosen as (
    select
        unnest([$run_ids]) as run_id,
        unnest([$regimes]) as regime
),

bands as (
    select
        run_id,
        subgroup_no,
        row_number() over (partition by run_id, only_regime order by subgroup_no) as band
    from subgroups
    where kind = 'value_band'
)

select
    test.run_id,
    bands.band,
    test.n_sales,
    test.coverage,
    test.verdict
from coverage_tests as test
inner join chosen using (run_id, regime)
inner join bands using (run_id, subgroup_no)
order by test.run_id, bands.band;
