-- What became of the rows of a file.
select
    'used' as outcome,
    n_sales as n_rows
from datasets
where dataset_id = $dataset_id
union all
select
    'excluded: ' || reason as outcome,
    count(*) as n_rows
from exclusions
where dataset_id = $dataset_id
group by reason
order by outcome desc;
