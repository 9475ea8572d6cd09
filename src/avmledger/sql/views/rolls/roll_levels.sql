-- One row per run with a roll: its level by value, which is its total value over the market value
-- that its strata's ratios imply. Strata with too few sales take no part.
create view roll_levels as
with margins as (
    select
        strata.*,
        strata.market_value * (strata.ci_high - strata.ci_low) / (2 * strata.median_ratio)
            as margin,
        strata.market_value * normal_quantile((1 + setting.confidence) / 2) * standard.trend_error
            as trend_margin
    from equalization as strata
    inner join run_standards as standard on strata.run_id = standard.run_id
    inner join stored_ratio_settings as setting on strata.run_id = setting.run_id
    where strata.n_parcels is not null
),

weighed as (
    select
        run_id,
        sum(n_parcels)::bigint as n_parcels,
        sum(assessed_value) as assessed_value,
        sum(total_value) as total_value,
        sum(total_value) filter (where is_adequate) as studied_value,
        sum(market_value) filter (where is_adequate) as market_value,
        -- The strata's own errors add in squares, but they all share that of a time trend.
        sqrt(
            sum(pow(margin, 2) - pow(trend_margin, 2)) filter (where is_adequate)
            + pow(sum(trend_margin) filter (where is_adequate), 2)
        ) as market_margin
    from margins
    group by run_id
)

select
    run_id,
    n_parcels,
    assessed_value,
    total_value,
    coalesce(studied_value / total_value, 0) as studied_share,
    market_value,
    studied_value / market_value as overall_ratio,
    studied_value / (market_value + market_margin) as ci_low,
    studied_value / (market_value - market_margin) as ci_high
from weighed;
