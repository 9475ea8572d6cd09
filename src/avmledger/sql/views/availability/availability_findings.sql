-- The findings on availability: the hit rate against its floor, and each group's against the
-- whole's.
create view availability_findings as
with ranged as (
    select
        hits.*,
        standard.share_margin as margin,
        standard.min_sales,
        standard.false_alarm_rate,
        coalesce(effect.hit_effect, 1) as design_effect,
        hits.n_submitted / design_effect as n,
        case
            when hits.subgroup_no = 0 then standard.min_hit_rate
            else greatest(
                0,
                max(hits.hit_rate) filter (where hits.subgroup_no = 0) over in_run
                - standard.max_hit_rate_gap
            )
        end as range_low,
        case when hits.subgroup_no = 0 then 1 else count(*) over in_run - 1 end as n_tests
    from hit_rates as hits
    inner join run_standards as standard on hits.run_id = standard.run_id
    left join stored_design_effects as effect
        on
            hits.run_id = effect.run_id
            and hits.subgroup_no = effect.subgroup_no
            and effect.regime = 'supplied'
    window in_run as (partition by hits.run_id)
),

bounded as (
    select
        *,
        wilson_bound(hit_rate, n, -1.6448536269514722) as ci_low,
        wilson_bound(hit_rate, n, 1.6448536269514722) as ci_high,
        refuting_z(false_alarm_rate, n_tests) as z
    from ranged
),

doubted as (
    select
        *,
        -- The normal law is too quick to condemn a handful of sales, so the exact one must agree.
        excess_z(1 - hit_rate, n, 1 - range_low) > z
        and binomial_tail_bound(round(n * (1 - hit_rate)), round(n), 1 - range_low)
        <= false_alarm_rate / (10 * n_tests) as is_refuted,
        doubt(
            subgroup_no > 0 or n_submitted >= min_sales,
            hit_rate, ci_low, ci_high, range_low, null, margin
        ) as doubt
    from bounded
)

select
    run_id,
    'supplied' as regime,
    'availability' as topic,
    'hit_rate' as statistic,
    dimension,
    subgroup,
    n_submitted as n_sales,
    hit_rate as estimate,
    ci_low,
    ci_high,
    verdict_given(is_refuted, doubt) as verdict,
    kind,
    subgroup_no,
    case when subgroup_no = 0 then 'claim' else 'screen' end as role,
    range_low,
    case when not is_refuted then doubt end as reason,
    design_effect * case
        when doubt = 'outside_range' then sales_to_tell(range_low - hit_rate, range_low, z)
        else sales_to_tell(hit_rate - range_low + margin, range_low - margin, 1.6448536269514722)
    end as sales_needed
from doubted;
