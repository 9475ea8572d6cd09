-- One row per scored sale and subgroup, in order of sale: the CUSUM of the misses. It carries on
-- through a recalibration, unless it or the whole's has reached its limit, and then it starts
-- from zero.
create view alarm_paths as
with recursive counted as (
    select
        sale.*,
        count(*) over so_far as step_no,
        count(case when not sale.covered then 1 end) over so_far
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
        coalesce(arg_max(summed.excess, summed.step_no), 0) as last_excess,
        coalesce(arg_max(summed.from_zero, summed.step_no), 0) as last_from_zero,
        max(summed.excess - summed.alarm_limit) as nearest,
        max(summed.from_zero - summed.alarm_limit) as nearest_from_zero
    from live_limits()
    left join summed using (run_id, subgroup_no, calibration_no)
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
        own.run_id,
        own.subgroup_no,
        own.period_no + 1 as period_no,
        case
            when own.has_sounded then 0
            when bool_or(own.subgroup_no = 0 and own.has_sounded) over (partition by own.run_id)
                then 0
            else own.last_cusum
        end as start
    from ( -- noqa: ST05
        select
            run_id,
            subgroup_no,
            period_no,
            round(greatest(periods.nearest_from_zero, carried.start + periods.nearest), 6) >= 0
                as has_sounded,
            greatest(periods.last_from_zero, carried.start + periods.last_excess) as last_cusum
        from carried
        inner join periods using (run_id, subgroup_no, period_no)
    ) as own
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
