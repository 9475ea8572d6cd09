-- The findings on fairness: how far a group of areas is behind another in hit rate, coverage or
-- undervaluation. A gap fails if it is significant and too large. None ever holds.
create view fairness_findings as
with pairs as (
    select
        gap.run_id,
        gap.regime,
        gap.dimension,
        gap.df,
        gap.measure || '_gap' as statistic,
        abs(gap.gap) as estimate,
        standard.max_fairness_gap as range_high,
        -- The largest group can be the one that is behind.
        (gap.gap > 0) <> (gap.measure = 'undervalued') as is_ahead,
        case when is_ahead then gap.reference else gap.subgroup end as behind,
        case when is_ahead then gap.reference_no else gap.subgroup_no end as behind_no,
        case when is_ahead then gap.n_in_reference else gap.n_sales end as n_behind,
        least(gap.n_sales, gap.n_in_reference) >= standard.min_sales and gap.df > 0 as is_adequate,
        gap.estimate - gap.gap * gap.n_in_reference / (gap.n_sales + gap.n_in_reference) as pooled,
        -- A small group that is all alike shows no variance of its own.
        greatest(
            gap.gap_se,
            sqrt(abs(pooled * (1 - pooled)) * (1 / gap.n_sales + 1 / gap.n_in_reference)),
            1e-9
        ) as se,
        standard.false_alarm_rate / (10 * count(*) over (partition by gap.run_id)) as budget
    from area_gaps as gap
    inner join run_standards as standard on gap.run_id = standard.run_id
    where
        gap.is_judged
        and gap.measure <> 'mean_error'
        and gap.subgroup not in (gap.reference, '(missing)')
),

tested as (
    select
        *,
        -- Past 200 areas the law hardly changes, and its series grows.
        case
            when is_adequate
                then 1 - t_within(atan(estimate / se / sqrt(least(df, 200))), least(df, 200))
        end as p_value,
        se * t_quantile(0.95, 1.6448536269514722::double, df) as reach
    from pairs
)

select
    run_id,
    regime,
    'fairness' as topic,
    statistic,
    dimension,
    behind as subgroup,
    n_behind as n_sales,
    estimate,
    estimate - reach as ci_low,
    estimate + reach as ci_high,
    case when estimate > range_high + 1e-12 and p_value <= budget then 'fails' else 'unclear' end
        as verdict,
    'joined' as kind,
    behind_no as subgroup_no,
    'screen' as role,
    range_high,
    case
        when not is_adequate then 'too_few_sales'
        when estimate <= range_high + 1e-12 or p_value > budget then 'no_gap_shown'
    end as reason
from tested
qualify
    row_number() over (
        partition by run_id, statistic, behind_no
        order by verdict asc, estimate desc, p_value asc, reach asc
    ) = 1;
