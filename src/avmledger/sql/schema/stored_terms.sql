-- One row per term of a linear fit. Term 0 is the intercept, which has no feature.
create table stored_terms (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    term_no integer not null,
    feature varchar,
    category varchar,
    train_mean double not null,
    train_sd double not null,
    coefficient double not null
);
