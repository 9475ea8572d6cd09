-- The median change in value of sold and of unsold parcels: the whole, then the widest gaps.
select
    dimension,
    subgroup,
    n_sold,
    sold_change,
    n_unsold,
    unsold_change,
    count(*) over () as n_in_all
from value_changes
where run_id = $run_id
order by
    dimension = 'all' desc,
    round(abs(sold_change - unsold_change) * sqrt(n_sold), 9) desc,
    dimension asc,
    subgroup asc
limit 10;
