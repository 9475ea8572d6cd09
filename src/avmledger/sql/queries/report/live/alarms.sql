-- The current alarm on all sales, and every one that has sounded.
select
    kind,
    dimension,
    subgroup,
    calibration_no,
    is_current,
    n_sales,
    coverage,
    alarm_on,
    count(alarm_on) filter (where is_current) over () as n_standing,
    count(*) over () as n_in_all
from alarms
where run_id = $run_id and ((subgroup_no = 0 and is_current) or alarm_on is not null)
order by calibration_no desc, subgroup_no <> 0 asc, alarm_on asc, subgroup_no asc
limit 15;
