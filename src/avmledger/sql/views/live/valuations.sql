-- One row per issued interval, with the sale that scored it once there is one.
create view valuations as
select
    issued.run_id,
    issued.property_id,
    issued.valued_on,
    issued.valuation,
    issued.lower_bound,
    issued.upper_bound,
    sale.sold_on,
    sale.price,
    sale.covered,
    entry.recorded_at::date < sale.sold_on as sealed_before_sale,
    issued.outside_training,
    issued.valuation_no,
    issued.calibration_no,
    entry.recorded_at,
    issued.entry_no
from stored_valuations as issued
inner join stored_entries as entry on issued.entry_no = entry.entry_no
left join scored_sales() as sale
    on issued.run_id = sale.run_id and issued.valuation_no = sale.valuation_no;
