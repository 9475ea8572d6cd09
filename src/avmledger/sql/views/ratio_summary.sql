-- One row per run and statistic: `ratio_study` for all sales in the split that verdicts come
-- from. It is much quicker on a large run.
create view ratio_summary as
with unadjusted as (
    select
        run_id,
        statistic,
        value
    from ratio_statistics('all', false)
    where regime = 'unadjusted' and subgroup_no = 0
)

select
    study.run_id,
    study.statistic,
    study.n_sales,
    study.value,
    study.ci_low,
    study.ci_high,
    study.verdict,
    study.range_low,
    study.range_high,
    trimmed.value as trimmed_value,
    unadjusted.value as unadjusted_value,
    study.note,
    study.n_sales - trimmed.n_sales as n_outliers
from ratio_verdicts('verdicts') as study
inner join ratio_statistics('verdicts', true) as trimmed
    on study.run_id = trimmed.run_id and study.statistic = trimmed.statistic
left join unadjusted on study.run_id = unadjusted.run_id and study.statistic = unadjusted.statistic
where study.subgroup_no = 0 and trimmed.subgroup_no = 0;
