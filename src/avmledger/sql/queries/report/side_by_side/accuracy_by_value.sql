-- The same in bands of value, which all the runs share.
select
    above,
    up_to,
    run_id,
    n_sales,
    ppe10,
    mdape,
    median_error,
    right_tail
from $common_accuracy
where band > 0
order by band, run_id;
