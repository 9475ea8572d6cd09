-- Some runs, in batches small enough for a view to be worked out in bounded memory.
with numbered as (
    select
        run.run_id,
        (sum(dataset.n_sales) over (order by run.run_id) - 1) // 300000 as batch_no
    from stored_runs as run
    inner join stored_datasets as dataset on run.dataset_id = dataset.dataset_id
    where run.run_id in ($run_ids)  -- noqa: RF02
)

select list(run_id order by run_id) as run_ids
from numbered
group by batch_no
order by batch_no;
