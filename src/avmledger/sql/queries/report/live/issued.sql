-- How many intervals a run has issued, and how many of them sales have settled.
select
    count(*) as n_issued,
    count(outside_training) as n_unusual,
    count(*) filter (where isinf(upper_bound)) as n_unbounded,
    count(covered) as n_settled,
    count(*) filter (where sealed_before_sale) as n_sealed
from valuations
where run_id = $run_id;
