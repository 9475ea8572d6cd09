-- The parcels that were excluded because their price is for several, deed by deed.
select
    property_id,
    source_row,
    sold_on,
    price,
    valuation,
    ratio,
    reason,
    count(*) over () as n_in_all
from deed_lots
where run_id = $run_id
order by price desc, sold_on asc, source_row asc
limit 15;
