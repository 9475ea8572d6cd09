-- The untrimmed ratio statistics against the run's profile. Only one split of a run is judged,
-- and subgroups only on their median and COD.
create macro ratio_verdicts(scope) as table
    with measured as (
        select
            *,
            max(value) filter (where subgroup_no = 0)
                over (partition by run_id, regime, split_no, statistic) as whole_value
        from ratio_statistics(scope, false)
    ),

    ranged as (
        select
            measured.*,
            subgroups.kind,
            subgroups.dimension,
            subgroups.subgroup,
            measured.n_sales >= setting.min_sales and measured.varies
            and measured.regime <> 'area' as is_adequate,
            measured.split_no = setting.split_no and profile.statistic is not null
            and (measured.subgroup_no = 0 or measured.statistic in ('median_ratio', 'cod'))
                as is_judged,
            case
                when measured.subgroup_no > 0 and measured.statistic = 'median_ratio'
                    then measured.whole_value * (1 - setting.group_tolerance)
                else profile.range_low
            end as range_low,
            case
                when measured.subgroup_no > 0 and measured.statistic = 'median_ratio'
                    then measured.whole_value * (1 + setting.group_tolerance)
                else profile.range_high
            end as range_high
        from measured
        inner join subgroups
            on measured.run_id = subgroups.run_id and measured.subgroup_no = subgroups.subgroup_no
        inner join stored_ratio_settings as setting on measured.run_id = setting.run_id
        left join stored_ratio_ranges as profile
            on measured.run_id = profile.run_id and measured.statistic = profile.statistic
    )

    select
        *,
        -- The margins keep a value on the edge of its range inside it.
        case
            when not is_judged then null
            when not is_adequate then 'unclear'
            when judged_low > range_high + 1e-12 then 'fails'
            -- An accurate model has a low COD too, so that is a note and never a failure.
            when judged_high < range_low - 1e-12 and statistic <> 'cod' then 'fails'
            when value between range_low - 1e-12 and range_high + 1e-12 then 'holds'
            else 'unclear'
        end as verdict,
        case
            when statistic = 'near_median' and n_sales >= 30 and value >= 0.32
                then 'many ratios lie at the median: sales chasing, or a very accurate model'
            when not is_judged then null
            when regime = 'area' then 'these are only some of the areas: add --regime random'
            when not varies then 'every ratio is the same'
            when not is_adequate then 'too few sales'
            when statistic = 'cod' and value < range_low - 1e-12
                then 'unusually uniform: sales chasing, or a very accurate model'
        end as note
    from ranged;
