-- The runs that have valued or declined each property of the `batch`.
with ordered as (
    select
        property_id,
        run_id
    from stored_valuations
    union
    select
        property_id,
        run_id
    from stored_declined_orders
)

select
    ordered.property_id,
    ordered.run_id
from ordered
semi join batch on ordered.property_id = batch.property_id
order by ordered.property_id, ordered.run_id;
