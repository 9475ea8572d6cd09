-- Each run's hit rate, and its errors on the sales that all of them valued.
select
    run_id,
    hit_rate,
    n_sales,
    ppe10,
    mdape,
    median_error,
    right_tail,
    is_common
from $common_accuracy
where band = 0
order by run_id;
