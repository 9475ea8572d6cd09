-- Someone else's figures: one row per sale that was submitted, valued or not.
create view claims as
select
    claim.run_id,
    claim.sale_no,
    sales.property_id,
    sales.sold_on,
    claim.valued_on,
    sales.price * coalesce(claim.time_factor, 1) as price,
    claim.time_factor,
    claim.valuation,
    claim.lower_bound,
    claim.upper_bound,
    claim.fsd,
    case
        when claim.valuation is null then 'not valued'
        when claim.lower_bound is null or claim.upper_bound is null then 'no range'
        when claim.lower_bound > claim.upper_bound then 'crossed range'
        else 'range'
    end as state,
    claim.confidence,
    claim.source_row as supplier_row
from stored_claims as claim
inner join stored_runs as run on claim.run_id = run.run_id
inner join sales on run.dataset_id = sales.dataset_id and claim.sale_no = sales.sale_no;
