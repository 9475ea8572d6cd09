-- One row per split, subgroup and statistic of the ratio valuation / price. Valuations that are
-- not positive are left out. Verdicts are on untrimmed figures, in one split of each run.
create view ratio_study as
select
    study.run_id,
    study.regime,
    study.split_no,
    study.dimension,
    study.subgroup,
    study.statistic,
    study.value,
    study.ci_low,
    study.ci_high,
    study.verdict,
    study.n_sales,
    case when study.is_judged then study.range_low end as range_low,
    case when study.is_judged then study.range_high end as range_high,
    case when study.is_judged then study.judged_low end as judged_low,
    case when study.is_judged then study.judged_high end as judged_high,
    trimmed.value as trimmed_value,
    trimmed.ci_low as trimmed_ci_low,
    trimmed.ci_high as trimmed_ci_high,
    study.n_sales - trimmed.n_sales as n_outliers,
    study.note,
    study.kind,
    study.subgroup_no
from ratio_verdicts(false) as study
inner join ratio_statistics(false, true) as trimmed
    using (run_id, regime, split_no, subgroup_no, statistic);
