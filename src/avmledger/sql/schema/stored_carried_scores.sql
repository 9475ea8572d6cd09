-- One row per sale of the live split that a recalibration used, to make up its window.
create table stored_carried_scores (
    entry_no integer not null,
    run_id integer not null,
    calibration_no integer not null,
    sale_no integer not null,
    score double not null,
    market_factor double not null
);
