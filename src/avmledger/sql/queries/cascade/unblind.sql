-- The runs whose figures seem to know the price, and why. One that has seen the listings is
-- accurate enough on all the sales, but not on the unlisted.
with failed as (
    select
        run_id,
        'timing' as reason
    from timing_findings
    where run_id in ($run_ids) and verdict = 'fails'
    union all
    select
        run_id,
        'list_price' as reason
    from accuracy_findings
    where run_id in ($with_list_prices) and verdict = 'fails' and regime = 'supplied'
    group by run_id, statistic
    having bool_and(kind is not distinct from 'listing')
)

select
    run_id,
    max(reason) as reason
from failed
group by run_id;
