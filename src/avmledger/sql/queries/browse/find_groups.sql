-- The groups whose name holds some text, in one run or in all. An exact name comes first.
select
    run_id,
    subgroup_no,
    kind,
    dimension,
    subgroup,
    only_regime,
    count(*) over () as n_in_all
from subgroups
where
    coalesce(run_id = $run_id, true)
    and subgroup_no > 0
    and contains(lower(subgroup), lower($text))
order by subgroup <> $text asc, run_id desc, subgroup_no asc
limit $most;
