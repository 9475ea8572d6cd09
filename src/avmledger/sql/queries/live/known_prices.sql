-- The sales of the `batch` that are settled already, with the price that stands for each.
select
    batch.row_no,
    max(sale.settlement_no) as settlement_no,
    arg_max(sale.price, sale.settlement_no) as price,
    bool_or(sale.price = batch.price) as was_recorded
from batch
inner join stored_settlements as sale
    on batch.property_id = sale.property_id and date '1970-01-01' + batch.day = sale.sold_on
group by batch.row_no
order by batch.row_no;
