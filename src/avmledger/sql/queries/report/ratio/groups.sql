-- The level, uniformity and equity of each group: failures first, then the largest groups.
select
    kind,
    dimension,
    subgroup,
    max(n_sales) as n_sales,
    max(estimate) filter (where statistic = 'median_ratio') as median_ratio,
    max(verdict) filter (where statistic = 'median_ratio') as level_verdict,
    max(estimate) filter (where statistic = 'cod') as cod,
    max(verdict) filter (where statistic = 'cod') as cod_verdict,
    max(estimate) filter (where statistic = 'prb') as prb,
    max(verdict) filter (where statistic = 'prb') as prb_verdict,
    count(*) filter (where verdict = 'fails') as n_fails,
    count(*) filter (where n_fails > 0) over () as n_failing,
    count(*) over () as n_in_all
from findings
where run_id = $run_id and topic = 'ratio' and kind <> 'all'
group by kind, dimension, subgroup, subgroup_no
order by n_fails desc, max(n_sales) desc, subgroup_no asc
limit 15;
