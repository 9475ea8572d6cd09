-- A run's tests of coverage: failures first, and then by their misses beyond the standard.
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
order by
    verdict <> 'fails',
    verdict = 'holds',
    round(n_sales * (estimate - range_low), 6),
    subgroup_no,
    regime;
