-- The roll's level, weighted by value.
select
    n_parcels,
    assessed_value,
    total_value,
    studied_share,
    market_value,
    overall_ratio,
    ci_low,
    ci_high
from roll_levels
where run_id = $run_id;
