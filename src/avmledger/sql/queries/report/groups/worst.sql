-- The worst of each grouping's failing groups, with the findings that decide them.
select
    kind,
    dimension,
    only_regime,
    subgroup_no,
    subgroup,
    topic,
    statistic,
    regime,
    estimate
from group_verdicts
where run_id = $run_id and worst_no <= $most
order by worst_no, subgroup_no;
