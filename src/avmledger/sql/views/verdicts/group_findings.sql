-- One row per finding on a group, for the run's own figures, weighed as if the group were the
-- whole: what the run claims of all the sales is a claim of the group too.
create view group_findings as
with placed as (
    select
        *,
        role = 'claim' or bool_or(role = 'claim' and subgroup_no = 0)
            over (partition by run_id, regime, topic, statistic) as is_claim
    from findings
    where is_promised
)

select
    run_id,
    subgroup_no,
    topic,
    statistic,
    regime,
    n_sales,
    estimate,
    range_low,
    range_high,
    verdict,
    reason,
    is_binding,
    is_claim,
    case
        when verdict = 'fails' then 5
        when is_claim then 3 + (verdict = 'unclear')::integer
        else 1 + (verdict = 'unclear')::integer
    end as group_severity,
    -- A figure with only a floor is a share, whose room is up to 1, or a gap, whose room is to 0.
    round(
        greatest(range_low - estimate, estimate - range_high) / nullif(
            coalesce(range_high, (range_low >= 0)::integer) - coalesce(range_low, 0), 0
        ), 9
    ) as excess
from placed
where subgroup_no > 0;
