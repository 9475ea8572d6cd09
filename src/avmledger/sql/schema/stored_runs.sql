-- One row per audit, with the tolerances that its verdicts use.
create table stored_runs (
    entry_no integer not null,
    run_id integer not null,
    dataset_id integer not null,
    fingerprint varchar not null,
    model varchar not null,
    method varchar not null,
    level double not null,
    is_log_scale boolean not null,
    fsd_basis varchar,
    fsd_multiple double,
    is_time_adjusted boolean not null,
    false_alarm_rate double not null,
    fails_above double not null,
    holds_up_to double not null,
    max_relative_width double not null,
    max_faulty_share double not null,
    max_window_months double not null,
    settings varchar not null,
    environment varchar not null
);
