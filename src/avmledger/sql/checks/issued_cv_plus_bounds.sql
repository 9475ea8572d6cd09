-- Until a recalibration, an issued cv-plus bound is the k-th of the m sums of a fold's valuation
-- and one of its scores: fewer than k lie just inside it, and at least k just outside.
-- Only for runs with rows in stored_valuation_folds.
with threshold as (
    select
        recorded.*,
        calibration.split_no
    from live_thresholds as recorded
    inner join stored_calibrations as calibration using (run_id, calibration_no)
    where
        recorded.run_id = $run_id and recorded.set_in = 0
        and 0 between $first_split and $last_split
),

ranked as (
    select
        scored.split_no,
        scored.fold,
        scored.score,
        count(*) over (partition by scored.split_no, scored.fold order by scored.score) as n_up_to
    from calibration_scores as scored
    semi join threshold using (run_id, split_no)
),

probes as (
    select
        issued.valuation_no,
        threshold.split_no,
        by_fold.fold,
        unnest([false, true, false, true]) as is_outside,
        unnest([true, true, false, false]) as is_upper,
        unnest([
            issued.upper_bound - by_fold.valuation, issued.upper_bound - by_fold.valuation,
            by_fold.valuation - issued.lower_bound, by_fold.valuation - issued.lower_bound
        ]) + unnest([-1e-10, 1e-10, -1e-10, 1e-10])
        * (issued.upper_bound - issued.lower_bound + abs(by_fold.valuation)) as reach
    from stored_valuations as issued
    inner join stored_valuation_folds as by_fold using (run_id, valuation_no)
    inner join threshold using (run_id, calibration_no)
),

counted as (
    select
        probes.valuation_no,
        probes.is_outside,
        probes.is_upper,
        coalesce(sum(ranked.n_up_to), 0) as n_sums
    from probes
    asof left join ranked
        on
            probes.split_no = ranked.split_no
            and probes.fold = ranked.fold
            and probes.reach >= ranked.score
    group by all
)

select distinct
    issued.entry_no,
    'stored_valuations' as table_name,
    concat(
        'valuation ', issued.valuation_no, ' has bounds ', issued.lower_bound, ' and ',
        issued.upper_bound, ', which its fold valuations and scores do not give'
    ) as problem
from stored_valuations as issued
inner join threshold
    on issued.run_id = threshold.run_id and issued.calibration_no = threshold.calibration_no
inner join stored_runs as run on issued.run_id = run.run_id
left join counted on issued.valuation_no = counted.valuation_no
where
    not coalesce(
        case
            when threshold.k > threshold.m
                then issued.lower_bound = '-infinity'::double and issued.upper_bound = threshold.q
            when run.level < 0.5 and issued.lower_bound = issued.upper_bound then true
            else (counted.n_sums >= threshold.k) = counted.is_outside
        end,
        false
    );
