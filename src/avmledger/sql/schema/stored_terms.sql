-- One row per term of a linear fit. Term 0 is the intercept, which has no feature. On the log
-- scale, that row also has the lowest and highest valuation that the fit gives.
create table stored_terms (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    term_no integer not null,
    feature varchar,
    category varchar,
    train_mean double not null,
    train_sd double not null,
    coefficient double not null,
    lowest double,
    highest double
);
