-- The whole roll and its groups. `worst` is the group that the sales represent the worst.
select
    dimension,
    subgroup,
    n_parcels,
    n_sold,
    parcel_share,
    sold_share,
    total_value,
    value_share,
    first_value(struct_pack(dimension, subgroup, parcel_share, sold_share)) over (
        order by round(abs(sold_share - parcel_share), 9) desc, dimension asc, subgroup asc
    ) as worst,
    count(*) over () as n_in_all
from representation
where run_id = $run_id
order by dimension <> 'all', dimension <> 'fifth of value', dimension, subgroup
limit 30;
