-- What the cookbook's questions need to know of a run. The feature is a year if there is one.
select
    runs.level,
    datasets.table_name,
    (
        select arg_min(splits.regime, regime_rank(splits.regime)) from splits
        where splits.run_id = runs.run_id
    ) as regime,
    coalesce(
        (
            select known.name from dataset_columns as known
            where
                known.dataset_id = runs.dataset_id
                and known.used_as = 'feature'
                and known.kind = 'number'
            order by known.name not ilike 'year%', known.column_no
            limit 1
        ),
        'sale_no'
    ) as feature
from runs
inner join datasets using (dataset_id)
where runs.run_id = $run_id;
