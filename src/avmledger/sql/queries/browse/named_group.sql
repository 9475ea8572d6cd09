-- The groups of a run that a name could mean.
select subgroup_no
from subgroups
where
    run_id = $run_id
    and subgroup = $subgroup
    and coalesce(dimension = $dimension, true)
    and coalesce(only_regime = $regime, true)
order by subgroup_no;
