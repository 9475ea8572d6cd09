-- One row per settled sale that a recalibration used, with the market's level at its time.
create table stored_live_scores (
    entry_no integer not null,
    run_id integer not null,
    calibration_no integer not null,
    settlement_no integer not null,
    valuation_no integer not null,
    score double not null,
    market_factor double
);
