-- The alarm for the whole, and for each subgroup where it has sounded. Silence alone is not a
-- pass: that takes enough sales since the last alarm that a recalibration answered. Until then
-- that alarm stays in view, so recalibrating is no way back to a pass.
create view alarm_findings as
with marked as (
    select
        *,
        bool_or(subgroup_no = 0 and alarm_on is not null)
            over (partition by run_id, calibration_no) as is_general,
        coalesce(
            max(calibration_no) filter (where alarm_on is not null and not is_current)
                over (partition by run_id, subgroup_no),
            -1
        ) as answered_no
    from alarms
),

streams as (
    select
        run_id,
        subgroup_no,
        kind,
        dimension,
        subgroup,
        bool_or(is_current and alarm_on is not null) as is_sounding,
        sum(n_sales) filter (where calibration_no > answered_no)::bigint as n_since,
        sum(round(n_sales * coverage)) filter (where calibration_no > answered_no)
        / nullif(n_since, 0) as coverage_since,
        max(n_sales) filter (where is_current) as n_now,
        max(coverage) filter (where is_current) as coverage_now,
        max(n_sales) filter (where calibration_no = answered_no) as n_then,
        max(coverage) filter (where calibration_no = answered_no) as coverage_then,
        -- An alarm for the whole speaks for the groups that sounded with it.
        bool_or(calibration_no = answered_no and (subgroup_no = 0 or not is_general))
            as was_answered
    from marked
    group by run_id, subgroup_no, kind, dimension, subgroup
),

judged as (
    select
        streams.*,
        coalesce(
            wilson_bound(
                1 - streams.coverage_since,
                nullif(streams.n_since, 0) / coalesce(effect.miss_effect, 1),
                1.6448536269514722
            ) <= run.holds_up_to,
            false
        ) as is_shown
    from streams
    inner join stored_runs as run on streams.run_id = run.run_id
    left join live_effects() as effect on streams.run_id = effect.run_id
),

told as (
    select
        *,
        unnest(['alarm', 'earlier_alarm']) as statistic
    from judged
)

select
    run_id,
    statistic,
    dimension,
    subgroup,
    case
        when statistic = 'earlier_alarm' then n_then
        when is_sounding then n_now
        else n_since
    end as n_sales,
    case
        when statistic = 'earlier_alarm' then coverage_then
        when is_sounding then coverage_now
        else coverage_since
    end as estimate,
    case
        when statistic = 'alarm' and is_sounding then 'fails'
        when is_shown then 'holds'
        else 'unclear'
    end as verdict,
    kind,
    subgroup_no,
    case when statistic = 'alarm' then 'screen' else 'claim' end as role,
    case
        when statistic = 'earlier_alarm' then 'earlier_alarm'
        when verdict = 'unclear' then 'too_few_sales'
    end as reason
from told
where
    case
        when statistic = 'alarm' then subgroup_no = 0 or is_sounding
        else was_answered and not is_shown
    end;
