-- The worst of each grouping's failing groups, with the findings that decide them.
select
    judged.kind,
    judged.dimension,
    judged.only_regime,
    judged.subgroup_no,
    judged.subgroup,
    judged.topic,
    judged.statistic,
    judged.regime,
    subgroups.above,
    subgroups.up_to
from group_verdicts as judged
inner join subgroups using (run_id, subgroup_no)
where judged.run_id = $run_id and judged.worst_no <= $most
order by judged.worst_no, judged.subgroup_no;
