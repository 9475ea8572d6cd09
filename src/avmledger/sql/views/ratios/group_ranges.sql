-- For a run with strata, the ranges that differ from the run's own. A stratum has its profile's.
-- Scatter adds up, so the COD of any other group is held to the mean of its sales' limits.
create view group_ranges as
with members as (
    select
        run_id,
        sale_no,
        subgroup_no
    from stored_members
    union all
    select
        run_id,
        sale_no,
        0 as subgroup_no
    from stored_claims
)

select
    own.run_id,
    members.subgroup_no,
    own.statistic,
    greatest(min(own.range_low), least(max(own.range_low), round(avg(own.range_low), 1)))
        as range_low,
    greatest(min(own.range_high), least(max(own.range_high), round(avg(own.range_high), 1)))
        as range_high
from stored_ratio_ranges as own
inner join stored_members as strata
    on own.run_id = strata.run_id and own.subgroup_no = strata.subgroup_no
inner join members on strata.run_id = members.run_id and strata.sale_no = members.sale_no
where own.statistic = 'cod'
group by own.run_id, members.subgroup_no, own.statistic
union all
select
    run_id,
    subgroup_no,
    statistic,
    range_low,
    range_high
from stored_ratio_ranges
where subgroup_no is not null and statistic <> 'cod';
