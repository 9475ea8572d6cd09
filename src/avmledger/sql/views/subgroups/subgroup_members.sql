-- One row per sale in a subgroup other than the whole.
create view subgroup_members as
select
    member.run_id,
    member.sale_no,
    member.subgroup_no,
    subgroups.only_regime,
    subgroups.kind,
    subgroups.dimension,
    subgroups.subgroup
from stored_members as member
inner join subgroups
    on member.run_id = subgroups.run_id and member.subgroup_no = subgroups.subgroup_no;
