-- One row per group that a run reports on, in display order. Subgroup 0 is the whole.
create view subgroups as
select
    run_id,
    subgroup_no,
    only_regime,
    kind,
    dimension,
    subgroup,
    above,
    up_to
from stored_subgroups;
