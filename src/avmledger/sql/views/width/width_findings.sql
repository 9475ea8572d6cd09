-- The finding on the width of supplied ranges: their mean interval score, each over its valuation,
-- as a multiple of that of one constant-percentage range calibrated around the same values.
create view width_findings as
with listed as (
    select
        tested.run_id,
        list({
            'price': tested.price / tested.valuation,
            'low': tested.lower_bound / tested.valuation,
            'high': tested.upper_bound / tested.valuation
        }) as sales,
        list_sort(list(abs(ln(tested.price / tested.valuation)))) as errors
    from supplied_sales() as tested
    where tested.covered is not null
    group by tested.run_id
),

spread_out as (
    select
        listed.run_id,
        2 / (1 - run.level) as penalty,
        exp(listed.errors[
            least(len(listed.errors), conformal_rank(len(listed.errors), run.level))
        ]) as reach,
        unnest(listed.sales, recursive := true) -- noqa: AL03
    from listed
    inner join stored_runs as run on listed.run_id = run.run_id
),

scored as (
    select
        run_id,
        relative_score(price, low, high, penalty) as theirs,
        relative_score(price, 1 / reach, reach, penalty) as constant
    from spread_out
),

measured as (
    select
        run_id,
        count(*) as n_sales,
        finite_or_null(avg(theirs) / avg(constant)) as estimate,
        -- The standard error of a ratio of means.
        sqrt(greatest(
            0,
            var_samp(theirs) - 2 * estimate * covar_samp(theirs, constant)
            + estimate * estimate * var_samp(constant)
        ) / count(*)) / avg(constant) as error
    from scored
    group by run_id
),

bounded as (
    select
        measured.*,
        standard.max_score_ratio as range_high,
        standard.range_margin as margin,
        measured.n_sales >= standard.min_sales as is_adequate,
        -- With few misses to expect, the constant range is fitted to luck that no score shows.
        sqrt(coalesce(effect.error_effect, 1) * (
            pow(measured.error, 2)
            + 0.1 * pow(measured.estimate / (measured.n_sales * (1 - standard.level)), 2)
        )) as se,
        measured.estimate - 1.6448536269514722 * se as ci_low,
        measured.estimate + 1.6448536269514722 * se as ci_high,
        is_adequate
        and measured.estimate - refuting_z(standard.false_alarm_rate, 1) * se > range_high
            as is_refuted
    from measured
    inner join run_standards as standard on measured.run_id = standard.run_id
    left join stored_design_effects as effect
        on measured.run_id = effect.run_id and effect.regime = 'supplied' and effect.subgroup_no = 0
),

doubted as (
    select
        *,
        doubt(is_adequate, estimate, ci_low, ci_high, null, range_high, margin) as doubt
    from bounded
)

select
    run_id,
    'supplied' as regime,
    'width' as topic,
    'interval_score' as statistic,
    n_sales,
    estimate,
    ci_low,
    ci_high,
    verdict_given(is_refuted, doubt) as verdict,
    range_high,
    case when is_refuted is not true then doubt end as reason
from doubted;
