-- For a roll with last year's values, one row per group: the median change in value of its sold
-- parcels and of its unsold.
create view value_changes as
select
    parcels.run_id,
    cell.dimension,
    cell.subgroup,
    count(*) filter (where parcels.is_sold) as n_sold,
    count(*) filter (where not parcels.is_sold) as n_unsold,
    median(parcels.valuation / parcels.prior - 1) filter (where parcels.is_sold) as sold_change,
    median(parcels.valuation / parcels.prior - 1) filter (where not parcels.is_sold)
        as unsold_change
from parcels
inner join stored_roll_cells as cell
    on parcels.run_id = cell.run_id and parcels.cell_no = cell.cell_no
where parcels.prior is not null
group by parcels.run_id, cell.dimension, cell.subgroup;
