-- The rows of a file that were left out.
select
    source_row,
    reason
from exclusions
where dataset_id = $dataset_id
order by source_row;
