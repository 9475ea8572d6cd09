-- A run's tests of coverage: failures first, and then the least likely by chance.
select
    regime,
    dimension,
    subgroup,
    kind,
    n_sales,
    coverage,
    verdict
from coverage_tests
where run_id = $run_id
order by verdict <> 'fails', p_value, subgroup_no, regime;
