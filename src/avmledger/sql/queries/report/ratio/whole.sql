-- The ratio statistics of all sales, in the order of a list of their names.
select
    statistic,
    verdict,
    n_sales,
    value,
    ci_low,
    ci_high,
    trimmed_value,
    n_outliers,
    unadjusted_value,
    range_low,
    range_high,
    note
from ratio_summary
where run_id = $run_id
order by list_position([$statistics], statistic);
