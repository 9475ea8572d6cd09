-- One row per sale of a run that has strata.
create view sale_strata as
select
    member.run_id,
    member.sale_no,
    member.subgroup_no,
    strata.stratum
from stored_members as member
inner join stored_strata as strata
    on member.run_id = strata.run_id and member.subgroup_no = strata.subgroup_no;
