-- The findings of the ratio study. Level, uniformity and equity are claims for all the sales, and
-- screens for a group. MKI, sales chasing and horizontal equity are only screens.
create view ratio_findings as
select
    run_id,
    regime,
    'ratio' as topic,
    statistic,
    dimension,
    subgroup,
    n_sales,
    value as estimate,
    judged_low as ci_low,
    judged_high as ci_high,
    verdict,
    kind,
    subgroup_no,
    case when subgroup_no = 0 and statistic <> 'mki' then 'claim' else 'screen' end as role,
    range_low,
    range_high,
    reason,
    sales_needed
from ratio_verdicts('verdicts')
where is_judged
union all by name
select * from chasing_findings -- noqa: AM04
union all by name
select * from spatial_findings; -- noqa: AM04
