-- The groups that are covered worst. Beside a supplier's coverage is that of the audit's own
-- intervals. Each regime has its own value bands, so those are paired by position.
with bands as (
    select
        subgroup_no,
        row_number() over (partition by only_regime order by subgroup_no) as band
    from subgroups
    where run_id = $run_id and kind = 'value_band'
),

tests as (
    select
        coverage_tests.*,
        bands.band
    from coverage_tests
    left join bands using (subgroup_no)
    where coverage_tests.run_id = $run_id and coverage_tests.kind <> 'all'
)

select
    test.kind,
    test.dimension,
    test.subgroup,
    test.regime,
    test.n_sales,
    test.coverage,
    test.ci_low,
    test.ci_high,
    test.above_rate,
    test.below_rate,
    test.verdict,
    (
        select max(ours.coverage) from tests as ours
        where
            test.regime = 'supplied'
            and ours.regime = 'random'
            and ours.dimension = test.dimension
            and (ours.subgroup = test.subgroup or ours.band = test.band)
    ) as recalibrated,
    count(case when test.verdict = 'fails' then 1 end) over () as n_failing,
    count(*) over () as n_in_all
from tests as test
where test.regime in ($regimes)
order by
    test.verdict <> 'fails', round(test.coverage, 9) >= $level, round(test.ci_high, 9),
    test.subgroup_no, test.regime
limit 12;
