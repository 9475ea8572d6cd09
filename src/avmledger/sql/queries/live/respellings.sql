-- The ids of the `batch` that the ledger knows only with more or fewer leading zeros.
with known as (
    select property_id from stored_valuations
    union all
    select property_id from stored_declined_orders
    union all
    select property_id from stored_settlements
),

unknown as (
    select batch.property_id from batch
    anti join known on batch.property_id = known.property_id
),

-- An id that the file also has, spelt the ledger's way, is another property.
free as (
    select known.property_id from known
    anti join batch on known.property_id = batch.property_id
)

select
    unknown.property_id as given,
    list(distinct free.property_id order by free.property_id) as spellings
from unknown
inner join free on id_key(unknown.property_id) = id_key(free.property_id)
group by unknown.property_id
order by unknown.property_id;
