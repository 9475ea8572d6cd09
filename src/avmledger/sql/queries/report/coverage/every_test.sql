-- All of a run's tests of coverage, failures first.
select
    kind,
    dimension,
    subgroup,
    regime,
    n_sales,
    coverage,
    ci_low,
    ci_high,
    holm_p_value,
    verdict,
    count(*) over () as n_in_all
from coverage_tests
where run_id = $run_id
order by verdict <> 'fails', regime <> $regime, regime, subgroup_no
limit $most;
