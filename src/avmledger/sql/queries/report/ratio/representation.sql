-- The whole roll, and then its groups, from the one that the sales represent the worst.
select
    dimension,
    subgroup,
    n_parcels,
    n_sold,
    parcel_share,
    sold_share,
    total_value,
    value_share,
    count(*) over () as n_in_all
from representation
where run_id = $run_id
order by
    dimension = 'all' desc,
    round(abs(sold_share - parcel_share), 9) desc,
    dimension asc,
    subgroup asc
limit 15;
