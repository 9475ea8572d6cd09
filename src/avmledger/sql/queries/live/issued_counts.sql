-- How many intervals a run has issued, and how many of them sales have scored.
select
    count(*) as n_issued,
    count(price) as n_scored,
    count(*) filter (where sealed_before_sale) as n_sealed_before_sale,
    count(price) filter (where isinf(upper_bound)) as n_unbounded
from valuations
where run_id = $run_id;
