-- The whole study for each stratum and named group, on the trimmed sales: strata first, then the
-- groups with the most failures.
with study as (
    select * from ratio_table('split')
    where run_id = $run_id and kind in ('column', 'joined')
),

strata as (
    select distinct subgroup_no from sale_strata
    where run_id = $run_id
)

select
    study.kind,
    study.dimension,
    study.subgroup,
    max(study.n_sales - study.n_outliers) as n_sales,
    max(study.n_outliers) as n_trimmed,
    max(study.trimmed_value) filter (where study.statistic = 'median_ratio') as median_ratio,
    max(study.trimmed_ci_low) filter (where study.statistic = 'median_ratio') as ci_low,
    max(study.trimmed_ci_high) filter (where study.statistic = 'median_ratio') as ci_high,
    max(study.verdict) filter (where study.statistic = 'median_ratio') as level_verdict,
    max(study.trimmed_value) filter (where study.statistic = 'weighted_mean_ratio')
        as weighted_mean,
    max(study.trimmed_value) filter (where study.statistic = 'cod') as cod,
    max(study.range_high) filter (where study.statistic = 'cod') as most_cod,
    max(study.verdict) filter (where study.statistic = 'cod') as cod_verdict,
    max(study.trimmed_value) filter (where study.statistic = 'prd') as prd,
    max(study.trimmed_value) filter (where study.statistic = 'prb') as prb,
    max(study.trimmed_value) filter (where study.statistic = 'mki') as mki,
    max(study.trimmed_value) filter (where study.statistic = 'vei') as vei,
    max(study.verdict) filter (where study.statistic = 'prb') as equity_verdict,
    count(*) filter (where study.verdict = 'fails') as n_fails,
    count(case when n_fails > 0 then 1 end) over () as n_failing,
    count(*) over () as n_in_all
from study
left join strata on study.subgroup_no = strata.subgroup_no
group by study.kind, study.dimension, study.subgroup, study.subgroup_no, strata.subgroup_no
order by strata.subgroup_no asc, n_fails desc, study.subgroup_no asc
limit 15;
