-- One row per comparison of models.
create view comparisons as
with sizes as (
    select
        comparison_id,
        count(fold) as n_train,
        count(*) - count(fold) as n_test,
        count(distinct fold) as n_folds
    from stored_cv_folds
    group by comparison_id
)

select
    comparison.comparison_id,
    comparison.dataset_id,
    sizes.n_train,
    sizes.n_test,
    sizes.n_folds,
    comparison.false_alarm_rate,
    comparison.settings,
    comparison.environment,
    entry.recorded_at,
    comparison.entry_no,
    entry.entry_no || ':' || entry.digest as checkpoint
from stored_comparisons as comparison
inner join sizes on comparison.comparison_id = sizes.comparison_id
inner join stored_entries as entry on comparison.entry_no = entry.entry_no;
