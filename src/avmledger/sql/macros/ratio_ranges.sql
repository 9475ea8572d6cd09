-- The trimmed ratio statistics beside the range that each is held to, and the evidence on equity.
-- Subgroups are judged on their median and COD, and those that the user named on PRB too.
create macro ratio_ranges(scope) as table
    select
        measured.* exclude (is_judged),
        subgroups.kind,
        subgroups.dimension,
        subgroups.subgroup,
        measured.n_sales >= standard.min_sales as is_adequate,
        standard.range_margin,
        measured.is_judged and profile.statistic is not null
        -- MKI is slow to work out, and would only repeat the others on a fitted run.
        and (measured.statistic <> 'mki' or standard.is_supplied) and (
            measured.subgroup_no = 0 or measured.statistic in ('median_ratio', 'cod')
            or (measured.statistic = 'prb' and subgroups.kind in ('column', 'joined'))
        ) as is_judged,
        coalesce(own.range_low, profile.range_low) as profile_low,
        coalesce(own.range_high, profile.range_high) as profile_high,
        -- A group is held to the level of the whole, but is not blamed for the whole being wrong.
        measured.subgroup_no > 0 and measured.statistic = 'median_ratio' and (
            measured.whole.value between profile_low and profile_high
            or measured.value not between profile_low and profile_high
            or measured.is_stratum
        ) as is_relative,
        case
            when not is_relative then profile_low
            when not measured.is_stratum then measured.whole.value * (1 - setting.group_tolerance)
            else greatest(
                profile_low,
                least(measured.whole.value, standard.target) * (1 - setting.group_tolerance)
            )
        end as range_low,
        case
            when not is_relative then profile_high
            when not measured.is_stratum then measured.whole.value * (1 + setting.group_tolerance)
            else least(
                profile_high,
                greatest(measured.whole.value, standard.target) * (1 + setting.group_tolerance)
            )
        end as range_high,
        -- Which way an estimate outside its range says that the ratios slope, if noise could too.
        case
            when measured.statistic = 'prd' then -sign(measured.value - profile_low)
            when measured.statistic in ('prb', 'mki', 'vei')
                then sign(measured.value - profile_low)
            -- A band holds valuations that are high, or low, partly by their own errors.
            when
                measured.statistic = 'median_ratio' and subgroups.kind = 'value_band'
                and (measured.value > measured.whole.value)
                = (measured.mean_log_valuation > measured.whole.log_valuation)
                then 1
        end as slope_sign,
        case
            when subgroups.kind = 'value_band' then measured.whole.slopes else measured.slopes
        end as judged_slopes,
        greatest(measured.z, refuting_z(standard.false_alarm_rate, 1)) as slope_z
    from (
        select
            *,
            [
                correlation_t(corr_price, n_effective), correlation_t(corr_valuation, n_effective)
            ] as slopes,
            any_value({ 'value': value, 'log_valuation': mean_log_valuation, 'slopes': slopes })
            filter (where subgroup_no = 0)
                over (partition by run_id, regime, split_no, statistic) as whole
        from ratio_statistics(scope)
    ) as measured
    inner join subgroups
        on measured.run_id = subgroups.run_id and measured.subgroup_no = subgroups.subgroup_no
    inner join run_standards as standard on measured.run_id = standard.run_id
    inner join stored_ratio_settings as setting on measured.run_id = setting.run_id
    left join stored_ratio_ranges as profile
        on
            measured.run_id = profile.run_id
            and measured.statistic = profile.statistic
            and profile.subgroup_no is null
    left join group_ranges as own
        on
            measured.run_id = own.run_id
            and measured.subgroup_no = own.subgroup_no
            and measured.statistic = own.statistic;
