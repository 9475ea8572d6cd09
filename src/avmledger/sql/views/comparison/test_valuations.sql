-- One row per held-out sale and model of a comparison, valued by the model's best candidate.
create view test_valuations as
select
    comparison_id,
    candidate.model,
    sale_no,
    sale.price,
    valued.valuation
from stored_test_valuations as valued
inner join stored_candidates as candidate using (comparison_id, candidate_no)
inner join stored_comparisons using (comparison_id)
inner join stored_sales as sale using (dataset_id, sale_no);
