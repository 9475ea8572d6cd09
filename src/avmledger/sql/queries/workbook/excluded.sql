-- The rows of a file that were left out.
select
    source_row,
    regexp_replace(reason, '^--where ', 'does not meet the filter ') as reason
from exclusions
where dataset_id = $dataset_id
order by source_row;
