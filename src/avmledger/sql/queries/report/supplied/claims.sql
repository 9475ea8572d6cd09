-- How many sales came with a valuation, and with a usable range.
select
    state,
    count(*) as n_sales,
    sum(count(*)) over () as n_all_sales
from claims
where run_id = $run_id
group by state
order by n_sales desc, state asc;
