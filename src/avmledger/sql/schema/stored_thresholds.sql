-- One row per split and calibration group.
create table stored_thresholds (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    group_no integer not null,
    calibration_group varchar,
    valuation_above double,
    valuation_up_to double,
    m integer not null,
    k integer not null,
    q double not null
);
