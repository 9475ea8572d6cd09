-- Each id that has been valued, declined or settled, or that is among one run's sales.
with known as (
    select
        property_id,
        true as in_live
    from stored_valuations
    union all
    select
        property_id,
        true as in_live
    from stored_declined_orders
    union all
    select
        property_id,
        true as in_live
    from stored_settlements
    union all
    select
        sale.property_id,
        false as in_live
    from stored_sales as sale
    inner join stored_runs as run on sale.dataset_id = run.dataset_id
    where run.run_id = $run_id and sale.property_id is not null
)

select
    property_id,
    bool_or(in_live) as is_live,
    not bool_and(in_live) as is_audited
from known
group by property_id
order by property_id;
