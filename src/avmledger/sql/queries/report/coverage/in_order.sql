-- The tests on groups that have an order: value bands or periods. Beside a supplier's coverage is
-- that of the audit's own intervals, in the group that has the same position.
with positions as (
    select
        subgroup_no,
        above,
        up_to,
        row_number() over (partition by only_regime order by subgroup_no) as position
    from subgroups
    where run_id = $run_id and kind = $kind
),

tests as (
    select
        coverage_tests.*,
        positions.position,
        positions.above,
        positions.up_to
    from coverage_tests
    inner join positions using (subgroup_no)
    where coverage_tests.run_id = $run_id
)

select
    test.position,
    test.subgroup,
    test.above,
    test.up_to,
    test.n_sales,
    test.coverage,
    test.ci_low,
    test.ci_high,
    test.above_rate,
    test.below_rate,
    test.verdict,
    ours.coverage as recalibrated,
    min(test.coverage) over () as lowest,
    max(test.coverage) over () as highest,
    count(case when test.verdict = 'fails' then 1 end) over () as n_failing,
    count(*) over () as n_in_all
from tests as test
left join tests as ours
    on test.position = ours.position and test.regime = 'supplied' and ours.regime = 'random'
where test.regime = $regime
order by test.position
limit 60;
