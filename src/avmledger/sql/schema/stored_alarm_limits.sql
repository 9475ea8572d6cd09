-- One row per calibration and monitored subgroup: the alarm's settings, fixed before any sale.
create table stored_alarm_limits (
    entry_no integer not null,
    run_id integer not null,
    calibration_no integer not null,
    subgroup_no integer not null,
    allowance double not null,
    alarm_limit double not null
);
