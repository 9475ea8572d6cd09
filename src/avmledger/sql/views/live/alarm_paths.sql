-- One row per scored sale and subgroup, in order of sale: the CUSUM of the misses. It carries on
-- through a recalibration, unless it has reached its limit, and then it starts from zero.
create view alarm_paths as
with recursive counted as (
    select
        sale.*,
        count(*) over so_far as step_no,
        count(*) filter (where not sale.covered) over so_far
        - step_no * setting.allowance as excess,
        round(setting.alarm_limit * alarm_growth(sale.position), 2) as alarm_limit
    from monitored_sales() as sale
    inner join live_limits() as setting
        on
            sale.run_id = setting.run_id
            and sale.calibration_no = setting.calibration_no
            and sale.subgroup_no = setting.subgroup_no
    window so_far as (
        partition by sale.run_id, sale.calibration_no, sale.subgroup_no
        order by sale.position rows unbounded preceding
    )
),

summed as materialized (
    select
        *,
        excess - least(0, min(excess) over (
            partition by run_id, calibration_no, subgroup_no
            order by step_no rows unbounded preceding
        )) as from_zero
    from counted
),

-- Started from c, the CUSUM is the greater of from_zero and c + excess, so these sum a period up.
periods as materialized (
    select
        run_id,
        subgroup_no,
        calibration_no,
        row_number() over (partition by run_id, subgroup_no order by calibration_no) as period_no,
        arg_max(excess, step_no) as last_excess,
        arg_max(from_zero, step_no) as last_from_zero,
        max(excess - alarm_limit) as nearest,
        max(from_zero - alarm_limit) as nearest_from_zero
    from summed
    group by run_id, subgroup_no, calibration_no
),

carried as (
    select
        run_id,
        subgroup_no,
        period_no,
        0::double as start
    from periods
    where period_no = 1
    union all
    select
        carried.run_id,
        carried.subgroup_no,
        carried.period_no + 1 as period_no,
        case
            when round(greatest(periods.nearest_from_zero, carried.start + periods.nearest), 6) < 0
                then greatest(periods.last_from_zero, carried.start + periods.last_excess)
            else 0
        end as start
    from carried
    inner join periods using (run_id, subgroup_no, period_no)
)

select
    summed.run_id,
    summed.calibration_no,
    summed.subgroup_no,
    summed.step_no,
    summed.valuation_no,
    summed.sold_on,
    summed.covered,
    round(greatest(summed.from_zero, carried.start + summed.excess), 6) as cusum,
    summed.alarm_limit
from summed
inner join periods using (run_id, subgroup_no, calibration_no)
inner join carried using (run_id, subgroup_no, period_no);
