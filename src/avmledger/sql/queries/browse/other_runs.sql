-- The other runs that have a property. A sale's number is no id outside its own dataset.
select distinct
    runs.run_id,
    runs.name
from stored_sales as sale
inner join runs using (dataset_id)
where
    runs.run_id <> $run_id
    and (
        sale.property_id = $property_id
        or (
            sale.property_id is null
            and sale.sale_no = try_cast($property_id as integer)
            and runs.dataset_id = (
                select own.dataset_id from stored_runs as own
                where own.run_id = $run_id
            )
        )
    )
order by runs.run_id;
