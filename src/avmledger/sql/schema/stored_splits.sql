-- One row per partition of a run's sales.
create table stored_splits (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    regime varchar not null,
    seed integer,
    n_train integer not null,
    n_calibration integer not null,
    n_test integer not null
);
