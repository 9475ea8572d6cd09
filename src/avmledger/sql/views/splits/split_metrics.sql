-- One row per split: how its intervals and valuations did on its test sales.
create view split_metrics as
with measured as (
    select
        run_id,
        split_no,
        count(*) as n_test,
        count(covered) as n_intervals,
        count(*) filter (where covered) as n_covered,
        avg(upper_bound - lower_bound) as mean_width,
        avg(abs(price - valuation)) as mae,
        sqrt(avg((price - valuation) * (price - valuation))) as rmse,
        sum(greatest(lower_bound - price, price - upper_bound, 0)) as total_overshoot
    from stored_intervals
    group by run_id, split_no
)

select
    measured.run_id,
    measured.split_no,
    split.regime,
    measured.n_test,
    measured.n_covered / nullif(measured.n_intervals, 0) as coverage,
    measured.mean_width,
    measured.mae,
    measured.rmse,
    measured.mean_width
    + 2 / (1 - run.level) * measured.total_overshoot / measured.n_intervals as interval_score,
    measured.n_intervals,
    measured.n_covered
from measured
inner join stored_splits as split
    on measured.run_id = split.run_id and measured.split_no = split.split_no
inner join stored_runs as run on measured.run_id = run.run_id;
