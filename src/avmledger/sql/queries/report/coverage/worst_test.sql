-- The test with the worst verdict in some regimes, and of those the one with the lowest range.
select
    kind,
    dimension,
    subgroup,
    regime,
    coverage,
    verdict
from coverage_tests
where run_id = $run_id and regime in ($regimes)
order by verdict <> 'fails', verdict <> 'unclear', round(ci_high, 9), subgroup_no, regime
limit 1;
