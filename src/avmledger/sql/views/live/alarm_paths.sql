-- One row per scored sale and subgroup, in order of sale: the CUSUM of the misses. It starts from
-- zero with each calibration.
create view alarm_paths as
with counted as (
    select
        *,
        count(*) over so_far as step_no,
        count(*) filter (where not covered) over so_far as n_misses
    from monitored_sales()
    window so_far as (
        partition by run_id, calibration_no, subgroup_no
        order by sold_on, tie_break rows unbounded preceding
    )
),

summed as (
    select
        counted.*,
        setting.alarm_limit,
        counted.n_misses - counted.step_no * setting.allowance as excess
    from counted
    inner join stored_alarm_limits as setting
        on
            counted.run_id = setting.run_id
            and counted.calibration_no = setting.calibration_no
            and counted.subgroup_no = setting.subgroup_no
)

select
    run_id,
    calibration_no,
    subgroup_no,
    step_no,
    valuation_no,
    sold_on,
    covered,
    excess - least(0, min(excess) over (
        partition by run_id, calibration_no, subgroup_no order by step_no rows unbounded preceding
    )) as cusum,
    alarm_limit
from summed;
