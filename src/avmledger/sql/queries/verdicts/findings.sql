-- A run's findings: failures first, and the farthest from their standard first among those.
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
    is_binding,
    role,
    range_low,
    range_high,
    reason,
    sales_needed,
    is_promised,
    holds_back,
    severity
from findings
where run_id = $run_id
order by
    list_position(['fails', 'unclear', 'holds'], verdict) asc,
    topic asc,
    case
        when subgroup_no > 0
            then round(
                greatest(range_low - ci_high, ci_low - range_high)
                / greatest(abs(range_low), abs(range_high)), 9
            )
    end desc nulls first,
    list_position(['supplied', 'random'], regime) asc,
    regime asc,
    subgroup_no asc,
    statistic asc;
