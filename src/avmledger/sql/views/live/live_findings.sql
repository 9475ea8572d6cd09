-- The verdicts on issued intervals: the alarm for the whole and for each subgroup where it has
-- sounded, and the run's age. Silence alone is not a pass: that takes enough sales. Until then
-- an alarm that a recalibration answered stays in view.
create view live_findings as
with issued as (
    select
        run_id,
        count(*) as n_issued,
        max(valued_on) as last_valued_on
    from stored_valuations
    group by run_id
),

aged as (
    select
        issued.*,
        calibration.latest_sold_on is not null as is_dated,
        -- Undated sales are at least as old as their run.
        coalesce(calibration.latest_sold_on, runs.recorded_at::date) as known_up_to,
        issued.last_valued_on > known_up_to + interval 1 year as is_stale
    from issued
    inner join stored_calibrations as calibration on issued.run_id = calibration.run_id
    inner join runs on issued.run_id = runs.run_id
    where calibration.calibration_no = 0
),

judged as (
    select
        alarms.*,
        case
            when alarms.alarm_on is not null then 'fails'
            when alarms.n_sales = 0 then 'unclear'
            when
                wilson_bound(
                    1 - alarms.coverage,
                    alarms.n_sales / coalesce(effect.miss_effect, 1),
                    1.6448536269514722
                ) <= run.holds_up_to
                then 'holds'
            else 'unclear'
        end as verdict
    from alarms
    inner join stored_runs as run on alarms.run_id = run.run_id
    left join live_effects() as effect on alarms.run_id = effect.run_id
),

followed as (
    select
        *,
        bool_or(is_current and subgroup_no = 0 and verdict = 'holds')
            over (partition by run_id) as holds_now
    from judged
)

select
    run_id,
    'live' as regime,
    'live' as topic,
    case when is_current then 'alarm' else 'earlier_alarm' end as statistic,
    dimension,
    subgroup,
    n_sales,
    coverage as estimate,
    case when is_current then verdict else 'unclear' end as verdict,
    kind,
    subgroup_no,
    -- Recalibrating must not be a way back to a pass.
    case when is_current then 'screen' else 'claim' end as role,
    null::double as range_high,
    case
        when not is_current then 'earlier_alarm'
        when verdict = 'unclear' then 'too_few_sales'
    end as reason
from followed
where
    case
        when is_current then subgroup_no = 0 or alarm_on is not null
        else subgroup_no = 0 and alarm_on is not null and not holds_now
    end
union all
select
    run_id,
    'live' as regime,
    'live' as topic,
    'run_age_months' as statistic,
    'all' as dimension,
    'all' as subgroup,
    n_issued as n_sales,
    greatest(last_valued_on - known_up_to, 0) / 30.4375 as estimate,
    case when is_stale then 'fails' else 'holds' end as verdict,
    'all' as kind,
    0 as subgroup_no,
    'screen' as role,
    12 as range_high,
    null as reason
from aged
where is_dated or is_stale;
