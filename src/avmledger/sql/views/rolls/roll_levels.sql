-- One row per run with a roll: its level by value, which is its total value over the market value
-- that its strata's ratios imply. Strata with too few sales take no part.
create view roll_levels as
with weighed as (
    select
        run_id,
        sum(n_parcels)::bigint as n_parcels,
        sum(assessed_value) as assessed_value,
        sum(total_value) as total_value,
        sum(total_value) filter (where is_adequate) as studied_value,
        sum(market_value) filter (where is_adequate) as market_value,
        -- The strata's errors are independent, so their intervals add in squares.
        sqrt(sum(pow(market_value * (ci_high - ci_low) / (2 * median_ratio), 2)) filter (
            where is_adequate
        )) as market_margin
    from equalization
    where n_parcels is not null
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
