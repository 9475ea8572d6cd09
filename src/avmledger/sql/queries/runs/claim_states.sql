-- How many of the submitted sales came with a range, with a value alone, or with nothing.
select
    state,
    count(*) as n_sales
from claims
where run_id = $run_id
group by state
order by state;
