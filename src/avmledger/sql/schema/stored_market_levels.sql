-- One row per day of calibration or test sales, in a split whose valuations follow the market.
-- The level includes that day's sales, so it applies from the next day on.
create table stored_market_levels (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    sold_on date not null,
    n_sales integer not null,
    typical_error double not null,
    weight double not null,
    log_level double not null
);
