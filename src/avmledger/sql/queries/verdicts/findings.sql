-- A run's findings: failures first, and then the groups with the most sales beyond their standard.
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
    subgroup_no > 0 asc,
    list_position(['supplied', 'random'], regime) asc,
    regime asc,
    kind = 'segment' asc,
    case
        when subgroup_no > 0
            then round(
                n_sales * greatest(range_low - estimate, estimate - range_high)
                / greatest(abs(range_low), abs(range_high)), 6
            )
    end desc,
    subgroup_no asc,
    statistic asc;
