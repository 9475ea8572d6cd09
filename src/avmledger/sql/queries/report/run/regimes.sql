-- One row per regime in which a run tested past sales.
select
    regime,
    count(*) as n_splits,
    min(split_no) as first_split_no
from splits
where run_id = $run_id and n_test > 0 and regime <> 'live'
group by regime;
