-- One row per test of coverage: a subgroup's misses against their exact law, corrected by Holm's
-- method over all the run's tests.
create view coverage_tests as
with counted as (
    select
        *,
        -- The margins keep rounding noise in a sum of fractions from adding a miss.
        ceil(n_intervals * (1 - coverage) - 1e-6)::bigint as n_misses,
        round(1 - coverage, 10) as miss_rate,
        n_intervals * expected_rate as centre,
        miss_reach(n_intervals, expected_rate, dispersion) as reach
    from subgroup_metrics
    where n_intervals > 0 and regime <> 'unadjusted'
),

tails as (
    select
        *,
        case
            when n_misses = 0 or n_misses < centre - reach then 1
            else least(1, list_sum(list_transform(
                range(n_misses, least(n_intervals, greatest(n_misses, centre) + reach)::bigint + 1),
                lambda j: miss_probability(j, n_intervals, expected_rate, dispersion)
            )))
        end as p_value
    from counted
),

stepped as (
    select
        *,
        p_value * count(*) over (partition by run_id order by p_value desc) as stepped_p_value
    from tails
),

corrected as (
    select
        *,
        least(1, max(stepped_p_value) over (partition by run_id order by p_value)) as holm_p_value,
        -- An unbounded interval is no evidence of coverage, so it counts against this bound.
        1 - wilson_bound(miss_rate + unbounded_rate, n_intervals, 1.6448536269514722) as ci_low,
        1 - wilson_bound(miss_rate, n_intervals, -1.6448536269514722) as ci_high
    from stepped
)

select
    test.run_id,
    test.regime,
    test.dimension,
    test.subgroup,
    test.n_intervals as n_sales,
    test.n_misses,
    test.coverage,
    test.ci_low,
    test.ci_high,
    test.p_value,
    test.holm_p_value,
    case
        when test.holm_p_value <= run.false_alarm_rate and test.miss_rate > run.fails_above
            then 'fails'
        when 1 - test.ci_low <= run.holds_up_to then 'holds'
        else 'unclear'
    end as verdict,
    test.above_rate,
    test.below_rate,
    test.mean_width,
    test.mae,
    test.kind,
    test.subgroup_no
from corrected as test
inner join stored_runs as run on test.run_id = run.run_id;
