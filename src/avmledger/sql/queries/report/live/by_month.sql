-- The coverage of issued intervals in each month of sale, from the latest.
select
    strftime(month, '%Y-%m') as sold_in,
    n_sales,
    coverage,
    n_above,
    n_below,
    count(*) over () as n_in_all
from live_coverage
where run_id = $run_id and subgroup_no = 0 and month is not null
order by month desc
limit 36;
