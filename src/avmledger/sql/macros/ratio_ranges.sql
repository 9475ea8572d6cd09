-- The untrimmed ratio statistics beside the range that each is held to, and the evidence on
-- equity. Subgroups are judged on their median and COD, and those that the user named on PRB too.
create macro ratio_ranges(scope) as table
    select
        measured.* exclude (is_judged),
        subgroups.kind,
        subgroups.dimension,
        subgroups.subgroup,
        measured.n_sales >= standard.min_sales as is_adequate,
        standard.range_margin,
        measured.is_judged and profile.statistic is not null
        -- With no interval, a fitted run's MKI would hold or not by the luck of its splits.
        and (measured.statistic <> 'mki' or standard.is_supplied) and (
            measured.subgroup_no = 0 or measured.statistic in ('median_ratio', 'cod')
            or (measured.statistic = 'prb' and subgroups.kind in ('column', 'joined'))
        ) as is_judged,
        case
            when measured.subgroup_no > 0 and measured.statistic = 'median_ratio'
                then measured.whole.value * (1 - setting.group_tolerance)
            else profile.range_low
        end as range_low,
        case
            when measured.subgroup_no > 0 and measured.statistic = 'median_ratio'
                then measured.whole.value * (1 + setting.group_tolerance)
            else profile.range_high
        end as range_high,
        -- Which way an estimate outside its range says that the ratios slope, if noise could too.
        case
            when measured.statistic = 'prd' then -sign(measured.value - profile.range_low)
            when measured.statistic in ('prb', 'mki', 'vei')
                then sign(measured.value - profile.range_low)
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
        from ratio_statistics(scope, false)
    ) as measured
    inner join subgroups
        on measured.run_id = subgroups.run_id and measured.subgroup_no = subgroups.subgroup_no
    inner join run_standards as standard on measured.run_id = standard.run_id
    inner join stored_ratio_settings as setting on measured.run_id = setting.run_id
    left join stored_ratio_ranges as profile
        on measured.run_id = profile.run_id and measured.statistic = profile.statistic;
