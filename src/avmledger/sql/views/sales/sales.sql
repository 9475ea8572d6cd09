-- One row per usable sale.
create view sales as
select
    dataset_id,
    sale_no,
    source_row,
    coalesce(property_id, sale_no::varchar) as property_id,
    sold_on,
    price
from stored_sales;
