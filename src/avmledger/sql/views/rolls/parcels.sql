-- One row per valued parcel of a run's roll. It is sold if the study has a sale of it.
create view parcels as
with sold as (
    select distinct
        run_id,
        roll_row
    from stored_claims
    where roll_row is not null
)

select
    parcel.run_id,
    parcel.source_row,
    parcel.cell_no,
    parcel.valuation,
    parcel.prior,
    sold.roll_row is not null as is_sold
from stored_parcels as parcel
left join sold on parcel.run_id = sold.run_id and parcel.source_row = sold.roll_row;
