-- Whether an alarm stands in each of some runs. The last is the latest in alarm, if there is one.
select
    run_id,
    count(alarm_on) > 0 as alarm
from alarms
where run_id in ($run_ids) and is_current
group by run_id
order by alarm, run_id;
