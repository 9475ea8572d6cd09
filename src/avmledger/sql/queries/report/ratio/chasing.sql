-- The tests of sales chasing: those of the whole, then the groups' failures, then the rest.
select
    topic,
    statistic,
    kind,
    dimension,
    subgroup,
    subgroup_no,
    verdict,
    n_sales,
    estimate,
    ci_low,
    ci_high,
    range_high,
    count(*) over () as n_in_all
from findings
where run_id = $run_id and statistic in ($statistics)
order by subgroup_no > 0, verdict <> 'fails', subgroup_no, list_position([$statistics], statistic)
limit 10;
