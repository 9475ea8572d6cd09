-- `ratio_ranges` with their verdicts. Noise in the prices tilts the ratios down as price rises, and
-- noise in the values tilts them up as value rises. So equity fails only if both slopes agree.
create macro ratio_verdicts(scope) as table
    select
        *,
        case when is_judged then verdict_given(is_refuted, doubt) end as verdict,
        case when is_judged and is_refuted is not true then doubt end as reason,
        case
            when statistic = 'near_median' and n_sales >= 30 and value >= 0.32
                then 'many ratios lie at the median: sales chasing, or a very accurate model'
            else case reason
                when 'equal_ratios' then 'every ratio is the same'
                when 'too_few_sales' then 'too few sales'
                when 'too_uniform' then 'unusually uniform: sales chasing, or a very accurate model'
                when 'noise_could_explain' then 'outside the range, but noise alone could do this'
                when 'outside_range' then 'outside the range, but too few sales to be sure'
            end
        end as note,
        case
            when doubt in ('too_few_sales', 'outside_range')
                then n_sales * greatest(
                    growth_to_settle(
                        value, judged_low, judged_high, range_low, range_high, margin, 1
                    ),
                    case when doubt = 'outside_range' then pow(slope_z / weaker_slope, 2) end
                )
        end as sales_needed
    from (
        select
            *,
            is_adequate and varies and coalesce(weaker_slope > slope_z, true)
            -- MKI ranks by price alone, so noise in the prices can put it anywhere under 1.
            and statistic <> 'mki'
            -- An accurate model has a low COD too, so that is never a failure.
            and (
                judged_low > range_high + 1e-12
                or (judged_high < range_low - 1e-12 and statistic <> 'cod')
            ) as is_refuted,
            case
                when not varies and is_adequate then 'equal_ratios'
                when plain_doubt is distinct from 'outside_range' then plain_doubt
                when statistic = 'cod' and value < range_low then 'too_uniform'
                when statistic = 'mki' or weaker_slope <= 0 then 'noise_could_explain'
                else plain_doubt
            end as doubt
        from (
            select
                *,
                range_margin * (range_high - range_low) as margin,
                least(slope_sign * judged_slopes[1], slope_sign * judged_slopes[2]) as weaker_slope,
                doubt(is_adequate, value, judged_low, judged_high, range_low, range_high, margin)
                    as plain_doubt
            from ratio_ranges(scope)
        ) as compared
    ) as doubted;
