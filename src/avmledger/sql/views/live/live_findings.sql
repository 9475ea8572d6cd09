-- The verdicts on issued intervals: on their coverage, on the intervals themselves, and on what a
-- supplier claimed.
create view live_findings as
with found as (
    select * from alarm_findings
    union all by name
    select * from issued_findings
    union all by name
    select * from order_findings
)

select
    run_id,
    'live' as regime,
    'live' as topic,
    statistic,
    coalesce(dimension, 'all') as dimension,
    coalesce(subgroup, 'all') as subgroup,
    n_sales,
    estimate,
    verdict,
    coalesce(kind, 'all') as kind,
    coalesce(subgroup_no, 0) as subgroup_no,
    coalesce(role, 'screen') as role,
    range_high,
    reason,
    range_low
from found;
