-- The comparisons of models, each of which has a report.
select
    comparisons.comparison_id,
    datasets.name as dataset,
    entries.recorded_at
from stored_comparisons as comparisons
inner join datasets using (dataset_id)
inner join entries on comparisons.entry_no = entries.entry_no
order by comparisons.comparison_id desc;
