-- Each group's gap from its reference in one measure. A gap is clear if its interval excludes zero.
select
    dimension,
    subgroup,
    reference,
    n_sales,
    n_areas,
    estimate,
    gap,
    ci_low,
    ci_high,
    coalesce(ci_low > 0 or ci_high < 0, false) as is_clear,
    count(case when is_clear then 1 end) over () as n_clear,
    count(*) over () as n_in_all
from fair_lending
where run_id = $run_id and regime = $regime and measure = $measure
order by subgroup_no
limit 20;
