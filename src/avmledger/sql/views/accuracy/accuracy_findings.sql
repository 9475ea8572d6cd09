-- The findings on accuracy: PPE10, the right tail and the median error of `judged_sales`. The
-- middle of several fits would flatter the model, so each sale has its first held-out valuation.
-- Where list prices were given, the same claims must hold on the unlisted sales alone.
-- Gross errors must not hide on the low side, so those have the right tail's limit, as a screen.
create view accuracy_findings as
with unlisted as (
    select
        run_id,
        subgroup_no
    from stored_subgroups
    where kind = 'listing' and subgroup = 'unlisted'
),

unlisted_sales as (
    select
        member.run_id,
        member.sale_no,
        member.subgroup_no
    from stored_members as member
    inner join unlisted
        on member.run_id = unlisted.run_id and member.subgroup_no = unlisted.subgroup_no
),

errors as (
    select
        sale.run_id,
        sale.regime,
        unnest(case when member.subgroup_no > 0 then [0, member.subgroup_no] else [0] end)
            as subgroup_no,
        (sale.first_valuation - sale.price) / sale.price as error
    from judged_sales as sale
    left join unlisted_sales as member
        on sale.run_id = member.run_id and sale.sale_no = member.sale_no
    union all
    -- With no unlisted sale, the claim must still be there to stay unclear.
    select
        run_id,
        'supplied' as regime,
        subgroup_no,
        null as error
    from unlisted
),

measured as (
    select
        run_id,
        regime,
        subgroup_no,
        count(error) as n_sales,
        list_sort(list(error), 'asc', 'nulls last') as sorted,
        median(error) as median_error,
        -- The margin keeps an error of exactly 10% or 20% on the inside.
        avg((abs(error) <= 0.1 + 1e-12)::double) as ppe10,
        avg((error > 0.2 + 1e-12)::double) as right_tail,
        avg((error < -0.5)::double) as far_too_low
    from errors
    group by run_id, regime, subgroup_no
),

stacked as (
    select
        measured.run_id,
        measured.regime,
        measured.subgroup_no,
        measured.n_sales,
        measured.n_sales >= standard.min_sales as is_adequate,
        coalesce(effect.error_effect, 1) as design_effect,
        measured.n_sales / design_effect as n,
        refuting_z(standard.false_alarm_rate, 1) as z,
        1.6448536269514722 * standard.trend_error * (1 + measured.median_error) as trend_margin,
        floor((measured.n_sales + 1 - 1.6448536269514722 * sqrt(measured.n_sales)) / 2) as place,
        nth_smallest(measured.sorted, place) as median_low,
        nth_smallest(measured.sorted, measured.n_sales + 1 - place) as median_high,
        unnest(['ppe10', 'right_tail', 'median_error', 'far_too_low']) as statistic,
        unnest([measured.ppe10, measured.right_tail, measured.median_error, measured.far_too_low])
            as estimate,
        unnest([standard.min_ppe10, null, -standard.max_median_error]) as range_low,
        unnest([null, standard.max_right_tail, standard.max_median_error, standard.max_right_tail])
            as range_high,
        unnest([
            standard.share_margin,
            standard.share_margin,
            standard.range_margin * 2 * standard.max_median_error,
            standard.share_margin
        ]) as margin
    from measured
    inner join run_standards as standard on measured.run_id = standard.run_id
    left join stored_design_effects as effect
        on
            measured.run_id = effect.run_id
            and measured.regime = effect.regime
            and measured.subgroup_no = effect.subgroup_no
),

bounded as (
    select
        *,
        z / 1.6448536269514722 as stricter,
        case
            when statistic = 'median_error'
                then widened(estimate, median_low, -1, design_effect, trend_margin)
            else wilson_bound(estimate, n, -1.6448536269514722)
        end as ci_low,
        case
            when statistic = 'median_error'
                then widened(estimate, median_high, 1, design_effect, trend_margin)
            else wilson_bound(estimate, n, 1.6448536269514722)
        end as ci_high
    from stacked
),

doubted as (
    select
        *,
        doubt(is_adequate, estimate, ci_low, ci_high, range_low, range_high, margin) as doubt,
        growth_to_settle(estimate, ci_low, ci_high, range_low, range_high, margin, stricter)
            as growth
    from bounded
),

judged as (
    select
        *,
        -- It takes no more sales than there are to clear the range.
        doubt = 'outside_range' and growth < 1 as is_refuted
    from doubted
)

select
    run_id,
    regime,
    'accuracy' as topic,
    statistic,
    case when subgroup_no > 0 then 'listing' end as dimension,
    case when subgroup_no > 0 then 'unlisted' end as subgroup,
    case when subgroup_no > 0 then 'listing' end as kind,
    subgroup_no,
    n_sales,
    estimate,
    ci_low,
    ci_high,
    verdict_given(is_refuted, doubt) as verdict,
    case when statistic = 'far_too_low' then 'screen' else 'claim' end as role,
    range_low,
    range_high,
    case when n_sales = 0 then 'none_unlisted' when is_refuted is not true then doubt end as reason,
    n_sales * growth as sales_needed
from judged
where statistic <> 'far_too_low' or is_refuted;
