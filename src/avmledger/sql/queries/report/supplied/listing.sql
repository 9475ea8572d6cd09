-- The accuracy of supplied valuations on the listed sales, and on the unlisted.
select
    subgroup,
    n_sales,
    hit_rate,
    median_error,
    mdape,
    ppe10,
    right_tail
from accuracy
where run_id = $run_id and regime = 'supplied' and kind = 'listing'
order by subgroup_no;
