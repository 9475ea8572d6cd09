-- One row per test of coverage: a subgroup's misses against their exact law. Holm's method
-- corrects the overall claims and the screens apart, each on its own share of the error budget.
create view coverage_tests as
with placed as (
    select
        metric.*,
        run.false_alarm_rate,
        run.fails_above,
        run.holds_up_to,
        run.model <> 'supplied' or metric.regime = 'supplied' as is_promised,
        -- The date split is only a stress check, unless the run has nothing else to show.
        metric.subgroup_no = 0 and (
            metric.regime <> 'date'
            or bool_and(metric.regime = 'date') over (partition by metric.run_id)
        ) as is_claim,
        -- The method guarantees overall coverage on random splits, so that needs no share.
        is_claim and (metric.regime <> 'random' or run.method = 'cv-plus') as has_own_share,
        -- The date split tests a fifth of the sales, so its groups would waste an equal share.
        case when metric.regime = 'date' and metric.subgroup_no > 0 then 0.25 else 1 end as weight,
        -- A smaller effect matters less than the rounding of counts that it would bring.
        case when effect.miss_effect >= 1.05 then effect.miss_effect else 1 end as design_effect,
        -- The margins keep rounding noise in a sum of fractions from adding a miss.
        ceil(metric.n_intervals * (1 - metric.coverage) - 1e-6)::bigint as n_misses,
        round(1 - metric.coverage, 10) as miss_rate
    from subgroup_metrics as metric
    inner join stored_runs as run on metric.run_id = run.run_id
    left join stored_design_effects as effect
        on
            metric.run_id = effect.run_id
            and metric.regime = effect.regime
            and metric.subgroup_no = effect.subgroup_no
    where metric.n_intervals > 0 and metric.regime <> 'unadjusted'
),

counted as (
    select
        *,
        round(n_intervals / design_effect)::bigint as n,
        round(n_misses / design_effect)::bigint as k,
        -- The calibration sales are as clustered as all the tested ones.
        dispersion * max(design_effect) filter (where subgroup_no = 0)
            over (partition by run_id, regime) as noise,
        case
            when has_own_share then 0.5
            when bool_or(has_own_share) over (partition by run_id, is_promised) then 0.4
            else 0.9
        end as budget_share
    from placed
),

reached as (
    select
        *,
        n * expected_rate as centre,
        miss_reach(n, expected_rate, noise) as reach
    from counted
),

tails as (
    select
        *,
        case
            when k = 0 or k < centre - reach then 1
            else least(1, list_sum(list_transform(
                range(k, least(n, greatest(k, centre) + reach)::bigint + 1),
                lambda j: miss_probability(j, n, expected_rate, noise)
            )))
        end as p_value
    from reached
),

stepped as (
    select
        *,
        p_value / weight / budget_share * sum(weight) over (
            partition by run_id, is_promised, has_own_share order by p_value / weight desc
        ) as stepped_p_value
    from tails
),

corrected as (
    select
        *,
        least(1, max(stepped_p_value) over (
            partition by run_id, is_promised, has_own_share order by p_value / weight
        )) as holm_p_value,
        -- An unbounded interval is no evidence of coverage, so it counts against this bound.
        1 - wilson_bound(
            miss_rate + unbounded_rate, n_intervals / design_effect, 1.6448536269514722
        ) as ci_low,
        1 - wilson_bound(miss_rate, n_intervals / design_effect, -1.6448536269514722) as ci_high
    from stepped
)

select
    run_id,
    regime,
    dimension,
    subgroup,
    n_intervals as n_sales,
    n_misses,
    coverage,
    ci_low,
    ci_high,
    p_value,
    holm_p_value,
    case
        when miss_rate > fails_above
            then case when holm_p_value <= false_alarm_rate then 'fails' else 'unclear' end
        when 1 - ci_low <= holds_up_to then 'holds'
        else 'unclear'
    end as verdict,
    above_rate,
    below_rate,
    mean_width,
    mae,
    kind,
    subgroup_no,
    case when is_claim then 'claim' else 'screen' end as role,
    unbounded_rate,
    design_effect,
    noise as dispersion
from corrected;
