-- One row per verdict: holds, fails or unclear. Lack of evidence is unclear, never a pass. A claim
-- must be shown to hold, and a screen only looks for trouble.
create view findings as
-- A topic's view can leave out the columns that do not apply to it.
with found as (
    select * from coverage_findings
    union all by name
    select * from bound_findings
    union all by name
    select * from width_findings
    union all by name
    select * from availability_findings
    union all by name
    select * from accuracy_findings
    union all by name
    select * from stated_findings
    union all by name
    select * from fairness_findings
    union all by name
    select * from timing_findings
    union all by name
    select * from group_accuracy_findings
    union all by name
    select * from ratio_findings
    union all by name
    select * from live_findings
    union all by name
    select * from far_sale_findings
),

weighed as (
    select
        found.*,
        setting.min_sales,
        coalesce(found.role = 'claim', false) as is_claim,
        is_claim and found.verdict = 'unclear' as holds_back,
        -- A supplier never promised the intervals that the audit calibrates around its figures.
        run.model <> 'supplied' or found.regime in ('supplied', 'live') as is_promised,
        list_contains(profile.binding_topics, found.topic)
        -- These show whether the test itself is fair, so they bind under any profile.
        or (found.topic = 'timing' and found.statistic <> 'valued_after_sale') as is_required
    from found
    inner join stored_runs as run on found.run_id = run.run_id
    inner join stored_ratio_settings as setting on found.run_id = setting.run_id
    inner join run_profiles as profile on found.run_id = profile.run_id
)

select
    run_id,
    regime,
    topic,
    statistic,
    coalesce(dimension, 'all') as dimension,
    coalesce(subgroup, 'all') as subgroup,
    n_sales,
    estimate,
    ci_low,
    ci_high,
    verdict,
    holm_p_value,
    coalesce(kind, 'all') as kind,
    coalesce(subgroup_no, 0) as subgroup_no,
    is_promised and is_required as is_binding,
    coalesce(role, 'screen') as role,
    range_low,
    range_high,
    reason,
    case
        when holds_back and sales_needed < 1e9
            then greatest(ceil(sales_needed)::bigint, n_sales + 1, min_sales)
    end as sales_needed,
    is_promised,
    holds_back,
    case
        when verdict = 'fails' then 5
        when holds_back then 4
        when is_claim then 3
        when subgroup_no > 0 or reason = 'roll_after_sales' then 0
        when verdict = 'holds' or reason = 'within_tolerance' then 1
        else 2
    end as severity
from weighed;
