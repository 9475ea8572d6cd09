-- Each renewed threshold is the k-th smallest score of its group, and each score follows from a
-- sale that was already settled, from the interval that it scored and from the market's level.
-- Only for runs with rows in stored_live_thresholds.
with redone as (
    select
        scored.calibration_no,
        scored.group_no,
        scored.score,
        abs(on_scale(scored.price, run.is_log_scale)) / scored.spread as size,
        conformal_score(
            scored.price / scored.market_factor, scored.base_low, scored.base_high, scored.spread,
            run.is_log_scale
        ) as expected,
        coalesce(
            abs(scored.score - expected) <= 1e-12 * (1 + size + abs(expected))
            and (
                scored.settlement_no is null
                or sale.outcome = 'scored'
                and sale.valuation_no = stored.valuation_no
                and sale.entry_no < stored.entry_no
            ),
            false
        ) as is_sound
    from live_scores as scored
    inner join stored_runs as run on scored.run_id = run.run_id
    left join stored_matches as sale
        on scored.run_id = sale.run_id and scored.settlement_no = sale.settlement_no
    left join stored_live_scores as stored
        on
            scored.run_id = stored.run_id
            and scored.calibration_no = stored.calibration_no
            and scored.settlement_no = stored.settlement_no
    where scored.run_id = $run_id
),

counted as (
    select
        threshold.*,
        -- Steering stops at the highest score.
        greatest(
            conformal_rank(threshold.m, run.level),
            least(conformal_rank(threshold.m, calibration.aim), threshold.m)
        ) as expected_k,
        count(redone.score) as n_scores,
        count(*) filter (where not redone.is_sound) as n_unsound,
        count(*) filter (where redone.score < threshold.q) as n_below,
        count(*) filter (where redone.score <= threshold.q) as n_up_to
    from stored_live_thresholds as threshold
    inner join stored_runs as run on threshold.run_id = run.run_id
    left join live_calibrations as calibration
        on
            threshold.run_id = calibration.run_id
            and threshold.calibration_no = calibration.calibration_no
    left join redone
        on threshold.calibration_no = redone.calibration_no and threshold.group_no = redone.group_no
    where threshold.run_id = $run_id and 0 between $first_split and $last_split
    group by all
)

select
    entry_no,
    'stored_live_thresholds' as table_name,
    format(
        'calibration {}, group {} records m = {}, k = {} and q = {}, but of its {} scores {} are'
        || ' below q and {} do not follow from a settled sale, and k should be {}',
        calibration_no, group_no, m, k, q, n_scores, n_below, n_unsound, expected_k
    ) as problem
from counted
where m <> n_scores or k <> expected_k or n_unsound > 0 or n_below >= k or n_up_to < k;
