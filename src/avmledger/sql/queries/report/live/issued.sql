-- How many intervals a run has issued, how many of them sales have scored, and what was corrected.
with misses as (
    -- Corrections can do away with a miss, so a reader must be told how often they did.
    select count(*) as n_misses_corrected
    from settlements as earlier
    inner join settlements as later
        on earlier.run_id = later.run_id and earlier.settlement_no = later.corrects
    where earlier.run_id = $run_id and not earlier.covered and later.covered is not false
),

declined as (
    select count(*) as n_declined from declined_orders
    where run_id = $run_id and not is_withdrawn
),

issued as (
    select
        count(*) as n_issued,
        count(outside_training) as n_unusual,
        count(*) filter (where isinf(upper_bound)) as n_issued_unbounded,
        count(price) as n_scored,
        count(*) filter (where sealed_before_sale) as n_sealed_before_sale,
        count(price) filter (where isinf(upper_bound)) as n_unbounded,
        count(*) filter (where is_claimed) as n_claimed,
        count(*) filter (where is_withdrawn) as n_withdrawn
    from valuations
    where run_id = $run_id
)

select
    issued.*,
    declined.n_declined,
    misses.n_misses_corrected,
    run.model = 'supplied' as is_supplied
from issued
cross join declined
cross join misses
inner join runs as run on run.run_id = $run_id;
