-- One row per recalibration and monitored subgroup: whether the sales settled before the next one
-- took its CUSUM to the limit. An alarm stands until a recalibration.
create view alarms as
with followed as materialized (
    select
        run_id,
        calibration_no,
        subgroup_no,
        count(*) as n_sales,
        count(*) filter (where covered) / count(*) as coverage,
        arg_max(cusum, step_no) as last_cusum,
        min(sold_on) filter (where cusum >= alarm_limit) as alarm_on,
        count(*) - coalesce(max(step_no) filter (where cusum = 0), 0) as n_since_zero
    from alarm_paths
    group by run_id, calibration_no, subgroup_no
),

so_far as (
    select
        run_id,
        calibration_no,
        followed.alarm_on,
        sum(followed.n_sales) over (partition by run_id order by calibration_no) as n_sales
    from live_limits()
    left join followed using (run_id, calibration_no, subgroup_no)
    where subgroup_no = 0
)

select
    setting.run_id,
    setting.calibration_no,
    setting.calibration_no = max(setting.calibration_no) over (partition by setting.run_id)
        as is_current,
    subgroup.dimension,
    subgroup.subgroup,
    coalesce(followed.n_sales, 0) as n_sales,
    followed.coverage,
    followed.alarm_on,
    coalesce(
        followed.last_cusum,
        last_value(
            case
                when coalesce(followed.alarm_on, so_far.alarm_on) is null then followed.last_cusum
                else 0
            end ignore nulls
        ) over (partition by setting.run_id, setting.subgroup_no order by setting.calibration_no),
        0
    ) as cusum,
    round(setting.alarm_limit * alarm_growth(so_far.n_sales), 2) as alarm_limit,
    setting.allowance,
    coalesce(followed.n_since_zero, 0) as n_since_zero,
    subgroup.kind,
    setting.subgroup_no
from live_limits() as setting
inner join stored_subgroups as subgroup
    on setting.run_id = subgroup.run_id and setting.subgroup_no = subgroup.subgroup_no
left join followed
    on
        setting.run_id = followed.run_id
        and setting.calibration_no = followed.calibration_no
        and setting.subgroup_no = followed.subgroup_no
left join so_far
    on setting.run_id = so_far.run_id and setting.calibration_no = so_far.calibration_no;
