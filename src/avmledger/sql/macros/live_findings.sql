-- The verdicts on issued intervals: the alarm for the whole and for each subgroup where it has
-- sounded, and the run's age. Silence alone is not a pass: that takes enough sales.
create macro live_findings() as table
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
    )

    select
        alarms.run_id,
        'alarm' as statistic,
        alarms.dimension,
        alarms.subgroup,
        alarms.n_sales,
        alarms.coverage as estimate,
        case
            when alarms.alarm_on is not null then 'fails'
            when alarms.n_sales = 0 then 'unclear'
            when
                wilson_bound(1 - alarms.coverage, alarms.n_sales, 1.6448536269514722)
                <= run.holds_up_to
                then 'holds'
            else 'unclear'
        end as verdict,
        alarms.kind,
        alarms.subgroup_no
    from alarms
    inner join stored_runs as run on alarms.run_id = run.run_id
    where alarms.is_current and (alarms.subgroup_no = 0 or alarms.alarm_on is not null)
    union all
    select
        run_id,
        'run_age_months' as statistic,
        'all' as dimension,
        'all' as subgroup,
        n_issued as n_sales,
        greatest(last_valued_on - known_up_to, 0) / 30.4375 as estimate,
        case when is_stale then 'fails' else 'holds' end as verdict,
        'all' as kind,
        0 as subgroup_no
    from aged
    where is_dated or is_stale;
