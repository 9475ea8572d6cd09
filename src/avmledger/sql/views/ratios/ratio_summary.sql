-- One row per run and statistic: `ratio_study` for all the sales that verdicts come from.
-- It is much quicker on a large run.
create view ratio_summary as
select
    run_id,
    statistic,
    n_sales,
    value,
    ci_low,
    ci_high,
    verdict,
    range_low,
    range_high,
    trimmed_value,
    unadjusted_value,
    note,
    n_outliers,
    trimmed_ci_low,
    trimmed_ci_high
from (
    select
        *,
        max(value) filter (where regime = 'unadjusted') over (partition by run_id, statistic)
            as unadjusted_value
    from ratio_table('whole')
) as study
where regime <> 'unadjusted';
