-- The rows of a run's file that were left out.
select
    exclusions.source_row,
    exclusions.reason
from exclusions
inner join runs using (dataset_id)
where runs.run_id = $run_id
order by exclusions.source_row;
