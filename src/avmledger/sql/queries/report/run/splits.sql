-- The mean numbers of sales in a split of each regime.
select
    regime,
    count(*) as n_splits,
    round(avg(n_train))::integer as n_train,
    round(avg(n_calibration))::integer as n_calibration,
    round(avg(n_test))::integer as n_test
from splits
where run_id = $run_id and regime <> 'live'
group by regime
order by min(split_no);
