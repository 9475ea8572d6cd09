-- The findings on a supplier's live figures that the alarm cannot make: orders declined, coverage
-- a little short for a long time, coverage bought with width, and prices copied. They are looked
-- at month after month, so they use a sequential boundary. The last three appear only on failing.
create view order_findings as
with orders as (
    select
        run_id,
        property_id,
        valued_on,
        true as is_hit
    from valuations
    where not is_withdrawn
    union all
    select
        run_id,
        property_id,
        valued_on,
        false as is_hit
    from declined_orders
    where not is_withdrawn
),

answered as (
    select
        orders.run_id,
        bool_or(orders.is_hit) as is_hit
    from orders
    inner join stored_runs as run on orders.run_id = run.run_id
    where run.model = 'supplied'
    group by orders.run_id, orders.property_id, orders.valued_on
),

asked as (
    select
        run_id,
        count(*) as n_sales,
        count(*) filter (where is_hit) / count(*) as estimate
    from answered
    group by run_id
),

sold as (
    select
        issued.run_id,
        issued.covered,
        issued.is_claimed and isfinite(issued.upper_bound) as is_ranged,
        not issued.sealed_before_sale as is_late,
        abs(ln(issued.price / issued.valuation)) as error,
        issued.price / issued.valuation as ratio,
        2 / (1 - run.level) as penalty,
        relative_score(
            ratio, issued.lower_bound / issued.valuation, issued.upper_bound / issued.valuation,
            penalty
        ) as theirs,
        run.level,
        row_number() over (partition by issued.run_id, is_ranged order by error) as position,
        count(*) over (partition by issued.run_id, is_ranged) as n_alike
    from valuations as issued
    inner join stored_runs as run on issued.run_id = run.run_id
    where run.model = 'supplied' and issued.price is not null
),

rivalled as (
    select
        *,
        exp(
            max(error) filter (where position = least(n_alike, conformal_rank(n_alike, level)))
                over (partition by run_id, is_ranged)
        ) as reach
    from sold
),

scored as (
    select
        *,
        relative_score(ratio, 1 / reach, reach, penalty) as constant
    from rivalled
),

summed as (
    select
        run_id,
        count(*) filter (where is_ranged) as n_ranged,
        avg(covered::double) filter (where is_ranged) as coverage,
        avg(theirs) filter (where is_ranged) as mean_theirs,
        avg(constant) filter (where is_ranged) as mean_constant,
        var_samp(theirs) filter (where is_ranged) as var_theirs,
        var_samp(constant) filter (where is_ranged) as var_constant,
        covar_samp(theirs, constant) filter (where is_ranged) as covariance,
        count(*) filter (where is_late) as n_late,
        count(*) filter (where is_late and error <= 0.01) as n_near,
        count(*) filter (where is_late and error <= 0.02) as n_close
    from scored
    group by run_id
),

-- Each test as the excess of its figure over the standard, and the spread of one sale's part in it.
tests as (
    select
        asked.run_id,
        standard.false_alarm_rate,
        standard.min_sales,
        finite_or_null(summed.mean_theirs / summed.mean_constant) as score_ratio,
        standard.max_copy_ratio / (1 + standard.max_copy_ratio) as near_share,
        unnest([ -- noqa: AL03
            {
                'statistic': 'hit_rate', 'n_sales': asked.n_sales, 'estimate': asked.estimate,
                'range_low': standard.min_hit_rate, 'range_high': null::double,
                'n': asked.n_sales, 'excess': standard.min_hit_rate - asked.estimate,
                'variance': standard.min_hit_rate * (1 - standard.min_hit_rate)
            },
            {
                'statistic': 'claimed_coverage', 'n_sales': summed.n_ranged,
                'estimate': summed.coverage,
                'range_low': 1 - standard.fails_above, 'range_high': null::double,
                'n': summed.n_ranged, 'excess': 1 - standard.fails_above - summed.coverage,
                'variance': standard.fails_above * (1 - standard.fails_above)
            },
            {
                'statistic': 'interval_score', 'n_sales': summed.n_ranged, 'estimate': score_ratio,
                'range_low': null::double, 'range_high': standard.max_score_ratio,
                'n': summed.n_ranged, 'excess': score_ratio - standard.max_score_ratio,
                'variance': (
                    summed.var_theirs - 2 * score_ratio * summed.covariance
                    + score_ratio * score_ratio * summed.var_constant
                ) / pow(summed.mean_constant, 2)
                + 0.1 * pow(score_ratio / (1 - standard.level), 2) / summed.n_ranged
            },
            {
                'statistic': 'copied_late', 'n_sales': summed.n_late,
                'estimate': summed.n_near / summed.n_late,
                'range_low': null::double, 'range_high': null::double,
                'n': summed.n_close, 'excess': summed.n_near / summed.n_close - near_share,
                'variance': near_share * (1 - near_share)
            }
        ], recursive := true)
    from asked
    inner join run_standards as standard on asked.run_id = standard.run_id
    left join summed on asked.run_id = summed.run_id
),

judged as (
    select
        tests.*,
        nullif(tests.n, 0) / coalesce(effect.miss_effect, 1) as n_effective,
        tests.n_sales >= tests.min_sales
        and finite_or_null(tests.excess) > sequential_z(tests.false_alarm_rate, n_effective)
        * sqrt(greatest(finite_or_null(tests.variance), 0) / n_effective) as is_refuted,
        case when tests.excess > 1e-12 then 'outside_range' end as doubt
    from tests
    left join live_effects() as effect on tests.run_id = effect.run_id
)

select
    run_id,
    statistic,
    n_sales,
    estimate,
    verdict_given(is_refuted, doubt) as verdict,
    range_low,
    range_high,
    case when is_refuted is not true then doubt end as reason
from judged
where statistic = 'hit_rate' or is_refuted
union all
-- Format 1 sealed avmledger's own intervals for a supplier with ranges. They say nothing for it.
select
    issued.run_id,
    'own_intervals' as statistic,
    count(*) as n_sales,
    count(*) filter (where not issued.is_claimed) / count(*) as estimate,
    'unclear' as verdict,
    null as range_low,
    null as range_high,
    'own_intervals' as reason
from valuations as issued
inner join run_profiles as profile on issued.run_id = profile.run_id
where profile.has_ranges and not issued.is_withdrawn
group by issued.run_id
having bool_or(not issued.is_claimed);
