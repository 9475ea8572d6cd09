-- One row per calibration of a run's issued intervals. Number 0 is its live split. One that is
-- redone, after a correction or a refit, names the original in `restates`. Format 1 lacks the
-- columns from there on.
create table stored_calibrations (
    entry_no integer not null,
    run_id integer not null,
    calibration_no integer not null,
    split_no integer not null,
    latest_sold_on date,
    restates integer,
    market_factor double,
    aim double,
    environment varchar
);
