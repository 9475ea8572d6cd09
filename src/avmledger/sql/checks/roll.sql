-- The roll has all the parcels that were read, each in a cell, and its sales were tested at the
-- roll's values.
with counted as (
    select
        parcel.run_id,
        count(distinct parcel.source_row) filter (where cell.cell_no is not null) as n_parcels
    from stored_parcels as parcel
    left join stored_roll_cells as cell
        on parcel.run_id = cell.run_id and parcel.cell_no = cell.cell_no and cell.dimension = 'all'
    group by parcel.run_id
)

select
    run.entry_no,
    'stored_parcels' as table_name,
    concat(
        'run ', run.run_id, ' has ', coalesce(counted.n_parcels, 0), ' parcels, but its roll had ',
        run.settings ->> '$.roll.n_parcels'
    ) as problem
from stored_runs as run
left join counted on run.run_id = counted.run_id
where counted.n_parcels::varchar is distinct from (run.settings ->> '$.roll.n_parcels')
union all
select
    claim.entry_no,
    'stored_parcels' as table_name,
    concat(
        'sale ', claim.sale_no, ' of run ', claim.run_id, ' is valued at ', claim.valuation,
        ', but the roll has ', parcel.valuation
    ) as problem
from stored_claims as claim
left join stored_parcels as parcel
    on claim.run_id = parcel.run_id and claim.roll_row = parcel.source_row
where
    claim.roll_row is not null
    and not coalesce(agrees(claim.valuation, parcel.valuation, parcel.valuation), false);
