-- The alarms that stood until a run's latest recalibration.
select
    kind,
    dimension,
    subgroup,
    alarm_on
from alarms
where run_id = $run_id and not is_current
qualify calibration_no = max(calibration_no) over () and alarm_on is not null
order by subgroup_no;
