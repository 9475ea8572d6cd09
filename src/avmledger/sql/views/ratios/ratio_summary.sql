-- One row per run and statistic: `ratio_study` for all the sales that verdicts come from.
-- It is much quicker on a large run.
create view ratio_summary as
with unadjusted as (
    select
        run_id,
        statistic,
        value
    from ratio_statistics('unadjusted')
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
    study.trimmed_value,
    unadjusted.value as unadjusted_value,
    study.note,
    study.n_outliers,
    study.trimmed_ci_low,
    study.trimmed_ci_high
from ratio_table('whole') as study
left join unadjusted on study.run_id = unadjusted.run_id and study.statistic = unadjusted.statistic;
