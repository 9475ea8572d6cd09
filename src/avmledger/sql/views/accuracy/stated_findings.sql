-- The findings on what a supplier says of its own accuracy: PPE10 less what its confidence scores
-- claim, and realised over stated FSD. Only too much confidence fails.
create view stated_findings as
with stacked as (
    select
        moments.run_id,
        moments.subgroup_no,
        unnest(['confidence_gap', 'fsd_ratio']) as statistic,
        unnest([moments.n_scored, moments.n_with_fsd]) as n_sales,
        unnest([
            moments.ppe10 - moments.stated_ppe10,
            sqrt(moments.found_square / moments.stated_square)
        ]) as estimate,
        -- The hits are unequal Bernoulli trials, and false scores vary more than they claim.
        -- An FSD is never known better than normal errors would allow.
        unnest([
            sqrt(greatest(moments.claimed_variance, moments.found_variance)),
            sqrt(greatest(finite_or_null(moments.square_variance), 2)) / 2
        ]) as deviation
    from stated_moments as moments
),

ranged as (
    select
        stacked.*,
        subgroup.kind,
        subgroup.dimension,
        subgroup.subgroup,
        standard.false_alarm_rate,
        stacked.statistic = 'confidence_gap' as is_score,
        stacked.n_sales >= standard.min_sales as is_adequate,
        stacked.deviation * sqrt(coalesce(effect.error_effect, 1) / stacked.n_sales) as se,
        case when is_score then -standard.max_score_gap end as range_low,
        case when not is_score then standard.max_fsd_ratio end as range_high,
        case
            when is_score then standard.share_margin
            else standard.range_margin * 2 * abs(standard.max_fsd_ratio - 1)
        end as margin,
        -- The values that have no score could be the misses.
        is_score and stacked.subgroup_no = 0
        and 1 - stacked.n_sales / split.n_test > standard.max_faulty_share + 1e-12 as lacks_scores,
        count(*) over (partition by stacked.run_id, stacked.subgroup_no = 0) as n_tests
    from stacked
    inner join stored_splits as split on stacked.run_id = split.run_id and split.regime = 'supplied'
    inner join run_standards as standard on stacked.run_id = standard.run_id
    inner join stored_subgroups as subgroup
        on stacked.run_id = subgroup.run_id and stacked.subgroup_no = subgroup.subgroup_no
    left join stored_design_effects as effect
        on
            stacked.run_id = effect.run_id
            and stacked.subgroup_no = effect.subgroup_no
            and effect.regime = 'supplied'
    where
        stacked.n_sales > 0
        and subgroup.kind
        <> case when stacked.statistic = 'fsd_ratio' then 'stated_confidence' else 'stated_fsd' end
),

bounded as (
    select
        *,
        1.6448536269514722 * se + case when is_score then 0.5 / n_sales else 0 end as reach,
        case when is_score then estimate - reach else estimate * exp(-reach) end as ci_low,
        case when is_score then estimate + reach else estimate * exp(reach) end as ci_high,
        refuting_z(false_alarm_rate, n_tests) / 1.6448536269514722 as stricter
    from ranged
),

judged as (
    select
        *,
        is_adequate and case
            when is_score then estimate + stricter * reach < range_low
            else estimate * exp(-stricter * reach) > range_high
        end as is_refuted,
        case
            when lacks_scores then 'missing_scores'
            else doubt(is_adequate, estimate, ci_low, ci_high, range_low, range_high, margin)
        end as doubt
    from bounded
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
    ci_low,
    ci_high,
    verdict_given(is_refuted, doubt) as verdict,
    kind,
    subgroup_no,
    -- An FSD's claim is its coverage, which one wild price cannot unsettle.
    case when is_score and subgroup_no = 0 then 'claim' else 'screen' end as role,
    range_low,
    range_high,
    case when not is_refuted then doubt end as reason,
    case
        when not lacks_scores
            then n_sales * growth_to_settle(
                estimate, ci_low, ci_high, range_low, range_high, margin, stricter
            )
    end as sales_needed
from judged;
