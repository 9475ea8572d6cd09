-- The number of places at which two datasets' lists of sales differ.
with placed as (
    select
        sale_no,
        count(*) as n_datasets,
        count(distinct (property_id, sold_on, price)) as n_versions
    from stored_sales
    where dataset_id in ($dataset_ids)
    group by sale_no
)

select count(*) as n_places
from placed
where n_datasets < len([$dataset_ids]) or n_versions > 1;
