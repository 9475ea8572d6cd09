-- One row per day of calibration or test sales, in a split whose valuations follow the market.
create view market_levels as
select
    run_id,
    split_no,
    sold_on,
    n_sales,
    typical_error,
    weight,
    log_level,
    exp(log_level) as factor
from stored_market_levels;
