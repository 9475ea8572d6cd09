-- Each cv-plus bound is the k-th of the m sums of a fold's valuation and one of its scores. So
-- fewer than k sums lie just inside the bound, and at least k just outside it.
-- Only for runs with rows in stored_fold_valuations.
with ranked as (
    select
        split_no,
        fold,
        score,
        count(*) over (partition by split_no, fold order by score) as n_up_to
    from calibration_scores
    where run_id = $run_id and split_no between $first_split and $last_split and fold is not null
),

probes as (
    select
        tested.split_no,
        tested.sale_no,
        by_fold.fold,
        unnest([1, 2, 3, 4]) as probe_no,
        unnest([
            tested.upper_bound - by_fold.valuation, tested.upper_bound - by_fold.valuation,
            by_fold.valuation - tested.lower_bound, by_fold.valuation - tested.lower_bound
        ]) + unnest([-1e-10, 1e-10, -1e-10, 1e-10]) * (tested.price + abs(by_fold.valuation))
            as reach
    from stored_intervals as tested
    inner join stored_fold_valuations as by_fold using (run_id, split_no, sale_no)
    where tested.run_id = $run_id and tested.split_no between $first_split and $last_split
),

counted as (
    select
        probes.split_no,
        probes.sale_no,
        probes.probe_no,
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
    tested.entry_no,
    'stored_intervals' as table_name,
    concat(
        'sale ', tested.sale_no, ' in split ', tested.split_no, ' has bounds ', tested.lower_bound,
        ' and ', tested.upper_bound, ', which its fold valuations and scores do not give'
    ) as problem
from stored_intervals as tested
inner join stored_runs as run on tested.run_id = run.run_id
left join stored_thresholds as threshold
    on tested.run_id = threshold.run_id and tested.split_no = threshold.split_no
left join counted on tested.split_no = counted.split_no and tested.sale_no = counted.sale_no
where
    tested.run_id = $run_id and tested.split_no between $first_split and $last_split
    and run.method = 'cv-plus'
    and not coalesce(
        case
            when threshold.k > threshold.m
                then tested.lower_bound = '-infinity'::double and tested.upper_bound = threshold.q
            -- Below a level of a half the bounds can cross, and then they meet in the middle.
            when run.level < 0.5 and tested.lower_bound = tested.upper_bound then true
            when counted.probe_no % 2 = 1 then counted.n_sums < threshold.k
            else counted.n_sums >= threshold.k
        end,
        false
    );
