-- A run's tests of coverage: failures first, and then by the top of their likely range.
select
    regime,
    dimension,
    subgroup,
    kind,
    n_sales,
    estimate as coverage,
    verdict,
    is_promised
from findings
where run_id = $run_id and statistic = 'coverage'
order by verdict <> 'fails', round(ci_high, 9), subgroup_no, regime;
