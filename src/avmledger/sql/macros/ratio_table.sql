-- The rows of `ratio_study`, within a scope as for `ratio_sales`.
create macro ratio_table(scope) as table
    select
        study.run_id,
        study.regime,
        study.split_no,
        study.dimension,
        study.subgroup,
        study.statistic,
        study.untrimmed_value as value,
        study.untrimmed_low as ci_low,
        study.untrimmed_high as ci_high,
        study.verdict,
        study.n_untrimmed as n_sales,
        case when study.is_judged then study.range_low end as range_low,
        case when study.is_judged then study.range_high end as range_high,
        case when study.is_judged then study.judged_low end as judged_low,
        case when study.is_judged then study.judged_high end as judged_high,
        study.value as trimmed_value,
        study.ci_low as trimmed_ci_low,
        study.ci_high as trimmed_ci_high,
        study.n_untrimmed - study.n_sales as n_outliers,
        study.note,
        study.kind,
        study.subgroup_no
    from ratio_verdicts(scope) as study;
