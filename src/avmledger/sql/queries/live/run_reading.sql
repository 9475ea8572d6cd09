-- How a run read its file, with its median price and the id by which it last valued.
select
    dataset.options,
    (
        select median(sale.price) from stored_sales as sale
        where sale.dataset_id = run.dataset_id
    ) as median,
    (
        select list(known.name) from stored_columns as known
        where known.dataset_id = run.dataset_id
    ) as names,
    (
        select arg_max(valued.options ->> 'id', valued.entry_no) from stored_live_files as valued
        where valued.run_id = $run_id and valued.max_age_days is null
    ) as valued_by
from stored_runs as run
inner join stored_datasets as dataset using (dataset_id)
where run.run_id = $run_id;
