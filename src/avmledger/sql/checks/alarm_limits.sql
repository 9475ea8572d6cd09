-- Each alarm's allowance and limit follow from the size of its calibration and its share of the
-- error budget, as in audit/monitoring.py: the limit keeps to the budget, and the one below it
-- does not. Format 1 spent the budget on 5,000 sales, and did not allow for a supplier's ranges.
-- Only for runs with rows in stored_calibrations.
with run as (
    select
        stored.run_id,
        stored.dataset_id,
        stored.level,
        stored.false_alarm_rate,
        profile.has_ranges,
        coalesce(effect.miss_effect, 1) as design_effect
    from stored_runs as stored
    inner join run_profiles as profile using (run_id)
    left join live_effects() as effect using (run_id)
    where stored.run_id = $run_id and 0 between $first_split and $last_split
),

clusters as (
    select count(*) as size from stored_clusters
    where run_id = $run_id
    group by cluster_no
),

burst as (
    select
        coalesce(max(clusters.size) * sqrt(least(
            1,
            (max(run.design_effect) - 1) * max(dataset.n_sales)
            / sum(clusters.size * (clusters.size - 1))
        )), 0) as room
    from clusters
    cross join run
    inner join stored_datasets as dataset using (dataset_id)
),

calibration as materialized (
    select
        stored.*,
        stored.market_factor is not null as is_lifelong,
        is_lifelong and run.has_ranges as is_claimed
    from stored_calibrations as stored
    inner join run using (run_id)
),

groups as materialized (
    select
        calibration_no,
        group_no,
        m
    from live_thresholds
    where run_id = $run_id and k <= m
),

sizes as (
    select
        calibration.calibration_no,
        calibration.is_lifelong,
        count(groups.m) > 1 and not calibration.is_claimed as is_mixed,
        case when calibration.is_claimed then 1000 else coalesce(sum(groups.m), 1) end as m,
        min(groups.m) as least_m
    from calibration
    left join groups using (calibration_no)
    group by calibration.calibration_no, calibration.is_lifelong, calibration.is_claimed
),

-- One column can be grouped in two ways, so its name alone does not mark a dimension's start.
labelled as (
    select
        *,
        case
            when coalesce(above, up_to) is not null then 0
            when subgroup <> '(missing)'
                then row_number() over (partition by dimension, subgroup order by subgroup_no)
        end as form
    from stored_subgroups
    where
        run_id = $run_id and subgroup_no in (
            select setting.subgroup_no from stored_alarm_limits as setting
            where setting.run_id = $run_id
        )
),

started as (
    select
        *,
        (kind, dimension) is distinct from lag((kind, dimension)) over in_order
        or (form = 0 and above is null)
        or (form > 0 and form is distinct from lag(form) over in_order) as is_start
    from labelled
    window in_order as (order by subgroup_no)
),

numbered as (
    select
        *,
        count(case when is_start then 1 end) over (order by subgroup_no) as dimension_no
    from started
),

monitored as materialized (
    select
        *,
        max(dimension_no) over () - 1 as n_dimensions,
        count(*) over (partition by dimension_no) as n_subgroups
    from numbered
),

calibrating as materialized (
    select * from live_split_sales()
    where run_id = $run_id and (select bool_or(sizes.is_mixed) from sizes)
),

placed as (
    select
        calibrating.split_no,
        calibrating.group_no,
        monitored.subgroup_no
    from calibrating
    inner join stored_members as member using (run_id, sale_no)
    inner join monitored on member.subgroup_no = monitored.subgroup_no
    where monitored.kind <> 'value_band'
    union all
    select
        calibrating.split_no,
        calibrating.group_no,
        monitored.subgroup_no
    from calibrating
    inner join monitored
        on
            calibrating.valuation > coalesce(monitored.above, '-infinity'::double)
            and calibrating.valuation <= coalesce(monitored.up_to, 'infinity'::double)
    where monitored.kind = 'value_band'
),

cells as (
    select
        *,
        count(*) as n_sales
    from placed
    group by all
),

mixed as (
    select
        calibration.calibration_no,
        cells.subgroup_no,
        pow(sum(cells.n_sales), 2) / sum(pow(cells.n_sales, 2) / groups.m) as m
    from cells
    inner join calibration using (split_no)
    inner join groups using (calibration_no, group_no)
    group by all
),

-- A size half way between two is tried both ways.
recorded as materialized (
    select
        setting.*,
        sizes.is_lifelong,
        sizes.is_mixed and setting.subgroup_no > 0 as is_own,
        run.false_alarm_rate / 2 / case
            when is_own then monitored.n_dimensions * monitored.n_subgroups
            when setting.subgroup_no > 0 then monitored.n_dimensions
            else 1
        end as budget,
        round(mixed.m + nudge.step)::bigint as rounded,
        greatest(1, round_even(case
            when is_own
                then coalesce(
                    rounded - rounded % pow(10, greatest(0, len(rounded::varchar) - 2))::bigint,
                    sizes.least_m
                )
            else sizes.m
        end / run.design_effect, 0))::bigint as m,
        -- The recorded limit is rounded again after the design effect.
        (setting.alarm_limit - burst.room) / run.design_effect as plain_limit,
        case when run.design_effect = 1 then 1e-9 else 0.0051 end as slack
    from stored_alarm_limits as setting
    inner join run using (run_id)
    inner join sizes using (calibration_no)
    inner join monitored using (subgroup_no)
    left join mixed using (calibration_no, subgroup_no)
    cross join burst
    cross join (values (-1e-6), (1e-6)) as nudge (step) -- noqa: ST05
),

cases as materialized (
    select distinct
        m,
        budget,
        is_lifelong,
        allowance,
        plain_limit,
        slack
    from recorded
),

-- The miss rates that m sales can leave: a beta law, on a grid of its logit.
gridded as (
    select
        cases.*,
        run.level,
        least(conformal_rank(cases.m, run.level), cases.m) as k,
        cases.m + 1 - k as misses,
        ln(misses / k) + (point.range / 50 - 12) * sqrt(1 / misses + 1 / k) as logit,
        1 / (1 + exp(-logit)) as rate,
        -misses * ln(1 + exp(-logit)) - k * ln(1 + exp(logit)) as log_weight
    from cases
    cross join run
    cross join range(1201) as point
),

scaled as (
    select
        *,
        exp(log_weight - max(log_weight) over (partition by m)) as height
    from gridded
),

weighed as (
    select
        *,
        height / sum(height) over of_case as weight,
        sum(height) over (of_case order by logit) / sum(height) over of_case as cumulative
    from scaled
    where height > 1e-18
    window of_case as (partition by m, budget, is_lifelong, allowance, plain_limit, slack)
),

tilted as materialized (
    select
        *,
        case when rate < allowance - 1e-5 then miss_tilt(rate, allowance) end as tilt
    from weighed
),

exposed as (
    select
        tilted.*,
        side.is_below,
        sum(
            5000 * pow(2, greatest(epoch.range - 1, 0))
            * tilted.tilt * (tilted.allowance - tilted.rate)
            / beyond_tangent(least(500, tilted.tilt * (1 / 3 + pow(1.25, epoch.range) * case
                when side.is_below then tilted.plain_limit - 0.011 - tilted.slack
                else tilted.plain_limit + tilted.slack
            end)))
        ) as hazard
    from tilted
    cross join (values (true), (false)) as side (is_below) -- noqa: ST05
    inner join range(24) as epoch on tilted.is_lifelong or epoch.range = 0
    group by all
),

redone as (
    select
        m,
        budget,
        is_lifelong,
        allowance,
        plain_limit,
        sum(weight * coalesce(1 - exp(-hazard), 1)) filter (where not is_below) as chance,
        sum(weight * coalesce(1 - exp(-hazard), 1)) filter (where is_below) as chance_below,
        min(rate) filter (where cumulative >= 1 - budget / 2) as unlucky,
        1 - max(level) as alpha,
        least(1.25 * alpha, alpha + (1 - alpha) / 12) as tolerated,
        least(2.5 * alpha, alpha + (1 - alpha) / 2) as feared,
        ln((1 - tolerated) / (1 - feared)) as for_a_cover,
        greatest(for_a_cover / (for_a_cover + ln(feared / tolerated)), unlucky) as wanted
    from exposed
    group by m, budget, is_lifelong, allowance, plain_limit
)

select
    recorded.entry_no,
    'stored_alarm_limits' as table_name,
    format(
        'calibration {}, subgroup {} has allowance {} and limit {}, which give a false alarm with'
        || ' chance {:.4f}, but its budget is {:.4f} and its allowance should be {:.4f}',
        recorded.calibration_no, recorded.subgroup_no, allowance, recorded.alarm_limit,
        max(redone.chance), budget, floor(1e4 * max(redone.wanted)) / 1e4
    ) as problem
from recorded
inner join redone using (m, budget, is_lifelong, allowance, plain_limit)
group by
    recorded.entry_no, recorded.calibration_no, recorded.subgroup_no, recorded.alarm_limit,
    allowance, budget
having
    not bool_or(coalesce(
        redone.wanted - allowance between -1e-9 and 1e-4 + 1e-9
        and (redone.chance <= budget * (1 + 1e-6) or plain_limit >= 4999.99)
        and redone.chance_below >= budget * (1 - 1e-6),
        false
    ))
union all
select
    calibration.entry_no,
    'stored_alarm_limits' as table_name,
    concat(
        'calibration ', calibration.calibration_no, ' has ', count(setting.subgroup_no),
        ' limits for subgroup ', watched.subgroup_no
    ) as problem
from calibration
cross join ( -- noqa: ST05
    select distinct member.subgroup_no from stored_valuation_members as member
    where member.run_id = $run_id
) as watched
left join stored_alarm_limits as setting
    on
        calibration.run_id = setting.run_id
        and calibration.calibration_no = setting.calibration_no
        and watched.subgroup_no = setting.subgroup_no
group by calibration.entry_no, calibration.calibration_no, watched.subgroup_no
having count(setting.subgroup_no) <> 1;
