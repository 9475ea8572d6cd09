-- The market's level as it stood before a day, with the last step that led to it.
select
    sold_on,
    n_sales,
    weight,
    log_level,
    factor,
    lag(log_level, 1, 0) over (order by sold_on) as level_before,
    sum(n_sales) over (order by sold_on)::integer as n_known
from market_levels
where run_id = $run_id and split_no = $split_no and sold_on < $before
order by sold_on desc
limit 1;
