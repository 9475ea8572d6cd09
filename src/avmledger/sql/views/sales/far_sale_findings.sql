-- For a fitted model, one row per sale with a feature far beyond every other sale's, up to the ten
-- farthest. Such a sale bends the fits that train on it, and is valued badly by the others.
create view far_sale_findings as
with farthest as (
    select
        run_id,
        sale_no,
        feature,
        value,
        nearest,
        abs(value - nearest) / (abs(value) + abs(nearest)) as distance
    from stored_far_sales
    qualify row_number() over (partition by run_id, sale_no order by distance desc, feature asc) = 1
)

select
    far.run_id,
    'all' as regime,
    'data' as topic,
    'far_sale' as statistic,
    far.feature as dimension,
    coalesce(sale.property_id, 'row ' || sale.source_row) as subgroup,
    1 as n_sales,
    far.value as estimate,
    'unclear' as verdict,
    'far_from_others' as reason,
    'sale' as kind,
    'screen' as role,
    case when far.value < far.nearest then far.nearest end as range_low,
    case when far.value > far.nearest then far.nearest end as range_high
from farthest as far
inner join stored_runs as run on far.run_id = run.run_id
inner join stored_sales as sale on run.dataset_id = sale.dataset_id and far.sale_no = sale.sale_no
qualify
    row_number() over (partition by far.run_id order by far.distance desc, far.sale_no asc) <= 10;
