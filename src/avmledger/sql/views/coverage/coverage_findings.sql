-- The findings on coverage: each of `coverage_tests` and, beside each overall claim, the share of
-- prices on either side of their interval.
create view coverage_findings as
with stacked as (
    select
        test.*,
        standard.fails_above,
        standard.holds_up_to,
        standard.share_margin,
        1 - standard.level as alpha,
        standard.max_tail_share * (1 - standard.level) as max_tail,
        normal_quantile(1 - standard.false_alarm_rate / 2) as z,
        round(1 - test.coverage, 10) as miss_rate,
        -- The threshold's own noise moves a tail as it does the whole.
        1 / (test.design_effect / test.n_sales + test.dispersion) as n,
        unnest(['coverage', 'above_range', 'below_range']) as statistic,
        unnest([test.coverage, test.above_rate, test.below_rate]) as estimate
    from coverage_tests as test
    inner join run_standards as standard on test.run_id = standard.run_id
),

bounded as (
    select
        *,
        statistic <> 'coverage' as is_tail,
        case when is_tail then wilson_bound(estimate, n, -1.6448536269514722) else ci_low end
            as low,
        case when is_tail then wilson_bound(estimate, n, 1.6448536269514722) else ci_high end
            as high
    from stacked
    where statistic = 'coverage' or role = 'claim'
),

doubted as (
    select
        *,
        case when is_tail then excess_z(estimate, n, max_tail) > z else verdict = 'fails' end
            as is_refuted,
        case
            when is_tail then doubt(true, estimate, low, high, null, max_tail, share_margin)
            when verdict = 'holds' then null
            when miss_rate > fails_above then 'outside_range'
            when unbounded_rate > 0 and miss_rate + unbounded_rate >= holds_up_to then 'unbounded'
            else 'too_few_sales'
        end as doubt
    from bounded
)

select
    run_id,
    regime,
    'coverage' as topic,
    statistic,
    dimension,
    subgroup,
    n_sales,
    estimate,
    low as ci_low,
    high as ci_high,
    verdict_given(is_refuted, doubt) as verdict,
    case when not is_tail then holm_p_value end as holm_p_value,
    kind,
    subgroup_no,
    case when is_tail then 'screen' else role end as role,
    case when not is_tail then round(1 - fails_above, 10) end as range_low,
    case when is_tail then round(max_tail, 10) end as range_high,
    case when not is_refuted then doubt end as reason,
    design_effect * case
        when miss_rate > fails_above
            then sales_to_tell(miss_rate - alpha, alpha, z) * n_sales / design_effect / n
        else
            sales_to_tell(holds_up_to - miss_rate - unbounded_rate, holds_up_to, 1.6448536269514722)
    end as sales_needed
from doubted;
