-- A comparison, with its dataset.
select
    comparisons.comparison_id,
    comparisons.n_train,
    comparisons.n_test,
    comparisons.n_folds,
    comparisons.false_alarm_rate,
    comparisons.settings,
    comparisons.environment,
    comparisons.recorded_at,
    comparisons.checkpoint,
    datasets.name,
    datasets.sha256,
    datasets.n_sales,
    datasets.n_excluded,
    datasets.options,
    datasets.credit
from comparisons
inner join datasets using (dataset_id)
where comparisons.comparison_id = $comparison_id;
