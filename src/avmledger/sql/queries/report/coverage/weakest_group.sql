-- The group that comes nearest to failing, with the counts of all the tests on groups.
select
    kind,
    dimension,
    subgroup,
    regime,
    n_sales,
    coverage,
    count(*) filter (where verdict = 'fails') over () as n_fails,
    count(*) filter (where verdict = 'unclear') over () as n_unclear,
    count(*) filter (where verdict = 'holds') over () as n_holds,
    count(*) over () as n_tests
from coverage_tests
where run_id = $run_id and kind <> 'all' and regime in ($regimes)
order by round(coverage, 9) >= $level, round(ci_high, 9), subgroup_no, regime
limit 1;
