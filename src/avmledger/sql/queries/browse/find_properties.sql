-- The properties whose id holds some text, or is it but for leading zeros. An exact id comes first.
with known as (
    select
        runs.run_id,
        sales.property_id
    from sales
    inner join runs using (dataset_id)
    union all
    select
        run_id,
        property_id
    from stored_valuations
    union all
    select
        run_id,
        property_id
    from declined_orders
)

select
    property_id,
    list(distinct run_id order by run_id) as run_ids,
    count(*) over () as n_in_all
from known
where
    coalesce(run_id = $run_id, true)
    and (
        contains(lower(property_id), lower($text))
        or ltrim(property_id, '0') = ltrim($text, '0')
    )
group by property_id
order by
    property_id <> $text,
    ltrim(lower(property_id), '0') <> ltrim(lower($text), '0'),
    property_id
limit $most;
