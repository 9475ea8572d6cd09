-- One row per group of a run's roll, and per fifth of its parcels by value: its share of the
-- parcels beside its share of those that sold.
create view representation as
with cut as (
    select
        run_id,
        quantile_disc(valuation, [0.2, 0.4, 0.6, 0.8]) as edges
    from stored_parcels
    group by run_id
),

counted as (
    select
        parcels.run_id,
        parcels.cell_no,
        1 + len([edge for edge in cut.edges if edge < parcels.valuation]) as fifth, -- noqa: RF02
        count(*) as n_parcels,
        count(*) filter (where parcels.is_sold) as n_sold,
        sum(parcels.valuation) as total_value
    from parcels
    inner join cut on parcels.run_id = cut.run_id
    group by all
),

grouped as (
    select
        counted.*,
        cell.dimension,
        cell.subgroup
    from counted
    inner join stored_roll_cells as cell
        on counted.run_id = cell.run_id and counted.cell_no = cell.cell_no
    union all
    select
        *,
        'fifth of value' as dimension,
        ['1 (lowest)', '2', '3', '4', '5 (highest)'][fifth] as subgroup
    from counted
),

summed as (
    select
        run_id,
        dimension,
        subgroup,
        sum(n_parcels)::bigint as n_parcels,
        sum(n_sold)::bigint as n_sold,
        sum(total_value) as total_value
    from grouped
    group by run_id, dimension, subgroup
)

select
    *,
    n_parcels / sum(n_parcels) over by_dimension as parcel_share,
    case when sum(n_sold) over by_dimension > 0 then n_sold / sum(n_sold) over by_dimension end
        as sold_share,
    total_value / sum(total_value) over by_dimension as value_share
from summed
window by_dimension as (partition by run_id, dimension);
