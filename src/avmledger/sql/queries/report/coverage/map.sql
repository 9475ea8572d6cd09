-- The share of sales that missed, in each cell of the grid that map_grid gives.
with cells as (
    select
        (floor(place.$latitude / $cell_north) + 0.5) * $cell_north as cell_latitude,
        (floor(place.$longitude / $cell_east) + 0.5) * $cell_east as cell_longitude,
        count(*) as n_sales,
        avg(result.miss_rate) as miss_rate
    from sale_results as result
    inner join $sales as place using (sale_no)
    where
        result.run_id = $run_id
        and result.regime = $regime
        and result.miss_rate is not null
        and place.$latitude between $south_limit and $north_limit
        and place.$longitude between $west_limit and $east_limit
    group by all
)

select
    cell_latitude as latitude,
    cell_longitude as longitude,
    n_sales,
    miss_rate,
    count(case when round(miss_rate, 12) > $dark_above then 1 end) over () as n_dark,
    sum(n_sales) over () as n_mapped
from cells
order by cell_latitude desc, cell_longitude asc;
