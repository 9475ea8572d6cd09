-- Each renewed threshold is the k-th smallest score of its group, and each score follows from a
-- sale that was already settled and from the interval that it scored.
-- Only for runs with rows in stored_live_thresholds.
with redone as (
    select
        scored.calibration_no,
        issued.group_no,
        scored.score,
        abs(on_scale(sale.price, run.is_log_scale)) / coalesce(issued.spread, 1) as size,
        conformal_score(
            sale.price, coalesce(issued.base_low, issued.valuation),
            coalesce(issued.base_high, issued.valuation), coalesce(issued.spread, 1),
            run.is_log_scale
        ) as expected,
        coalesce(
            abs(scored.score - expected) <= 1e-12 * (1 + size + abs(expected))
            and sale.outcome = 'scored'
            and sale.valuation_no = scored.valuation_no
            and sale.entry_no < scored.entry_no,
            false
        ) as is_sound
    from stored_live_scores as scored
    inner join stored_runs as run on scored.run_id = run.run_id
    left join settlements as sale
        on scored.run_id = sale.run_id and scored.settlement_no = sale.settlement_no
    left join stored_valuations as issued
        on scored.run_id = issued.run_id and scored.valuation_no = issued.valuation_no
    where scored.run_id = $run_id
),

counted as (
    select
        threshold.*,
        conformal_rank(threshold.m, run.level) as expected_k,
        count(redone.score) as n_scores,
        count(*) filter (where not redone.is_sound) as n_unsound,
        count(*) filter (where redone.score < threshold.q) as n_below,
        count(*) filter (where redone.score <= threshold.q) as n_up_to
    from stored_live_thresholds as threshold
    inner join stored_runs as run on threshold.run_id = run.run_id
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
