-- The group that comes nearest to failing, with the counts of all the tests on groups.
select
    kind,
    dimension,
    subgroup,
    regime,
    n_sales,
    coverage,
    count(case when verdict = 'fails' then 1 end) over () as n_fails,
    count(case when verdict = 'unclear' then 1 end) over () as n_unclear,
    count(case when verdict = 'holds' then 1 end) over () as n_holds,
    count(*) over () as n_tests
from coverage_tests
where run_id = $run_id and kind <> 'all' and regime in ($regimes)
order by round(coverage, 9) >= $level, round(ci_high, 9), subgroup_no, regime
limit 1;
