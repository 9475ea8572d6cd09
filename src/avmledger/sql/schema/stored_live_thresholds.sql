-- One row per threshold renewed from settled sales. A group with no row takes the live split's
-- or, in format 1, keeps its last one.
create table stored_live_thresholds (
    entry_no integer not null,
    run_id integer not null,
    calibration_no integer not null,
    group_no integer not null,
    m integer not null,
    k integer not null,
    q double not null
);
