-- The rows of a file that were left out, by reason.
select
    reason,
    count(*) as n_rows
from exclusions
where dataset_id = $dataset_id
group by reason
order by n_rows desc, reason asc;
