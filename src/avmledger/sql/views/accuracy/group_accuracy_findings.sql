-- For supplied figures, the findings on each group's accuracy. Its median error may be twice the
-- whole's. Its PPE10 and right tail hold by the whole's standards, and fail only past half the one
-- or twice the other. Groups drawn by the valuation are left out, as noise alone looks like bias
-- there, and a band of stated doubt promises less than the whole.
create view group_accuracy_findings as
with errors as (
    select
        judged.run_id,
        member.subgroup_no,
        2 * standard.max_median_error as max_bias,
        (judged.valuation - judged.price) / judged.price as error
    from supplied_sales() as judged
    inner join run_standards as standard on judged.run_id = standard.run_id
    inner join stored_members as member
        on judged.run_id = member.run_id and judged.sale_no = member.sale_no
),

measured as (
    select
        run_id,
        subgroup_no,
        max_bias,
        count(*) as n_sales,
        median(error) as median_error,
        -- The median is out of range just if over half the errors are, on one side.
        greatest(avg((error > max_bias)::double), avg((error < -max_bias)::double)) as beyond,
        avg(is_within(error, 0.1)::double) as ppe10,
        avg((error > 0 and not is_within(error, 0.2))::double) as right_tail
    from errors
    group by run_id, subgroup_no, max_bias
),

-- Each test is that a share of bad values is not significantly over its limit.
stacked as (
    select
        measured.run_id,
        measured.subgroup_no,
        measured.n_sales,
        subgroup.dimension,
        subgroup.subgroup,
        subgroup.kind,
        standard.false_alarm_rate,
        standard.share_margin,
        measured.n_sales >= standard.min_sales as is_adequate,
        measured.n_sales / coalesce(effect.error_effect, 1) as n,
        -- Each group has two tests of bias, and two of the rest.
        2 * count(*) over (partition by measured.run_id) as n_tests,
        unnest(['median_error', 'ppe10', 'right_tail']) as statistic,
        unnest([measured.median_error, measured.ppe10, measured.right_tail]) as estimate,
        unnest([-measured.max_bias, standard.min_ppe10]) as range_low,
        unnest([measured.max_bias, null, standard.max_right_tail]) as range_high,
        unnest([measured.beyond, 1 - measured.ppe10, measured.right_tail]) as bad_share,
        unnest([0.5, 1 - standard.min_ppe10 / 2, least(2 * standard.max_right_tail, 1)]) as most_bad
    from measured
    inner join run_standards as standard on measured.run_id = standard.run_id
    inner join stored_subgroups as subgroup
        on measured.run_id = subgroup.run_id and measured.subgroup_no = subgroup.subgroup_no
    left join stored_design_effects as effect
        on
            measured.run_id = effect.run_id
            and measured.subgroup_no = effect.subgroup_no
            and effect.regime = 'supplied'
    -- The unlisted sales' accuracy is a claim already.
    where
        subgroup.only_regime is null
        and not (subgroup.kind = 'listing' and subgroup.subgroup = 'unlisted')
),

judged as (
    select
        *,
        excess_z(bad_share, n, most_bad) > refuting_z(false_alarm_rate, n_tests) as is_refuted,
        case
            when statistic = 'median_error' and abs(estimate) > range_high then 'outside_range'
            when statistic = 'median_error'
                then case when most_likely > 0.5 then 'too_few_sales' end
            when not is_adequate then 'too_few_sales'
            when bad_share > most_bad then 'outside_range'
            when bad_share > coalesce(range_high, 1 - range_low) + 1e-12 then 'under_standard'
            when most_likely > coalesce(range_high, 1 - range_low) + share_margin
                then 'too_few_sales'
        end as doubt
    from (
        select
            *,
            wilson_bound(bad_share, n, 1.6448536269514722) as most_likely
        from stacked
        where statistic = 'median_error' or kind in ('column', 'joined', 'period')
    ) as bounded
)

select
    run_id,
    'supplied' as regime,
    'accuracy' as topic,
    statistic,
    dimension,
    subgroup,
    n_sales,
    estimate,
    verdict_given(is_refuted, doubt) as verdict,
    kind,
    subgroup_no,
    'screen' as role,
    range_low,
    range_high,
    case when is_refuted is not true then doubt end as reason
from judged;
