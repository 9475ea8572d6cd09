-- Each threshold is the k-th smallest of its group's m scores, or infinity if k is over m.
with counted as (
    select
        threshold.entry_no,
        threshold.run_id,
        threshold.split_no,
        threshold.group_no,
        threshold.m,
        threshold.k,
        threshold.q,
        count(scored.score) as n_scores,
        count(*) filter (where scored.score < threshold.q) as n_below,
        count(*) filter (where scored.score <= threshold.q) as n_up_to,
        count(*) filter (
            where
            scored.valuation <= threshold.valuation_above
            or scored.valuation > threshold.valuation_up_to
        ) as n_misplaced
    from stored_thresholds as threshold
    left join calibration_scores as scored using (run_id, split_no, group_no)
    where
        threshold.run_id between $first_run and $last_run
        and threshold.split_no between $first_split and $last_split
    group by all
)

select
    counted.entry_no,
    'stored_thresholds' as table_name,
    format(
        'split {}, group {} records m = {}, k = {} and q = {}, but of its {} scores {} are below q,'
        || ' {} are outside its value band, and k should be {}',
        counted.split_no, counted.group_no, counted.m, counted.k, counted.q, counted.n_scores,
        counted.n_below, counted.n_misplaced, conformal_rank(counted.n_scores, run.level)
    ) as problem
from counted
inner join stored_runs as run on counted.run_id = run.run_id
where
    counted.m <> counted.n_scores
    or counted.k <> conformal_rank(counted.n_scores, run.level)
    or counted.n_misplaced > 0
    or case
        when counted.k > counted.m then counted.q <> 'infinity'::double
        else counted.n_below >= counted.k or counted.n_up_to < counted.k
    end;
