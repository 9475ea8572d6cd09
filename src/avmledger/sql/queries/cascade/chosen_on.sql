-- The sales of one of a cascade's runs, with what can tell them in another file.
select
    sale.property_id,
    (sale.sold_on - date '1970-01-01')::bigint as day,
    sale.price,
    claim.valuation
from stored_claims as claim
inner join stored_runs as run on claim.run_id = run.run_id
inner join stored_sales as sale on run.dataset_id = sale.dataset_id and claim.sale_no = sale.sale_no
where claim.run_id = $run_id;
