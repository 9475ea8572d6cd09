-- Each run's numbers of sales and of splits.
select
    run.run_id,
    run.dataset_id,
    dataset.n_sales as max_sale_no,
    coalesce(max(split.split_no), 0) + 1 as n_splits
from stored_runs as run
inner join stored_datasets as dataset on run.dataset_id = dataset.dataset_id
left join stored_splits as split on run.run_id = split.run_id
group by all
order by run.run_id;
