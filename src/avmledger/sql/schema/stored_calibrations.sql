-- One row per calibration of a run's issued intervals. Number 0 is its live split.
create table stored_calibrations (
    entry_no integer not null,
    run_id integer not null,
    calibration_no integer not null,
    split_no integer not null,
    latest_sold_on date
);
