-- One row per sale in a split. role_no is 0 for training, 1 for calibration and 2 for test.
create table stored_assignments (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    sale_no integer not null,
    role_no utinyint not null
);
