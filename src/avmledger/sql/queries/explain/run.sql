-- What an explanation needs to know about the run.
select
    runs.run_id,
    runs.model,
    runs.method,
    runs.level,
    runs.is_log_scale,
    runs.dataset_id,
    datasets.name as dataset,
    datasets.table_name,
    runs.name,
    (runs.settings ->> '$.lower[0]') is null
    and (runs.settings ->> '$.fsd[0]') is not null as is_from_fsd
from runs
inner join datasets using (dataset_id)
where runs.run_id = $run_id;
