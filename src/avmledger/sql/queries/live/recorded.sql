-- Every price ever recorded for the properties of the `batch`, oldest first.
select
    sale.settlement_no,
    sale.source_row,
    sale.property_id,
    sale.sold_on,
    sale.price,
    sale.entry_no,
    sale.first_entry_no,
    coalesce(sale.max_age_days, file.max_age_days) as max_age_days,
    sale.is_withdrawn,
    sale.replaced_in is null as is_current
from recorded_sales() as sale
semi join batch on sale.property_id = batch.property_id
left join stored_live_files as file on sale.first_entry_no = file.entry_no
order by sale.settlement_no;
