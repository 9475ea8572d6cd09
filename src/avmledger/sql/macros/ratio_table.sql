-- The rows of `ratio_study`, within a scope as for `ratio_sales`.
create macro ratio_table(scope) as table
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
    from ratio_verdicts(scope) as study
    inner join ratio_statistics(scope, true) as trimmed
        on
            study.run_id = trimmed.run_id
            and study.regime = trimmed.regime
            and study.split_no is not distinct from trimmed.split_no
            and study.subgroup_no = trimmed.subgroup_no
            and study.statistic = trimmed.statistic;
