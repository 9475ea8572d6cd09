-- The ratio statistics of all sales, in the order of a list of their names.
select
    statistic,
    verdict,
    n_sales,
    value,
    trimmed_value,
    trimmed_ci_low,
    trimmed_ci_high,
    n_outliers,
    unadjusted_value,
    range_low,
    range_high,
    note
from ratio_summary
where run_id = $run_id
order by list_position([$statistics], statistic);
