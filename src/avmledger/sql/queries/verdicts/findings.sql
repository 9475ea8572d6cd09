-- A run's findings, failures first.
select
    run_id,
    regime,
    topic,
    statistic,
    dimension,
    subgroup,
    n_sales,
    estimate,
    ci_low,
    ci_high,
    verdict,
    holm_p_value,
    kind,
    subgroup_no,
    is_binding
from findings
where run_id = $run_id
order by
    list_position(['fails', 'unclear', 'holds'], verdict),
    topic,
    case when topic = 'coverage' then round(estimate, 9) end,
    regime,
    subgroup_no,
    statistic;
