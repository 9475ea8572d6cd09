-- One row per issued interval and column that went into it. column_no is that of stored_columns.
-- A date is a number of years, as the model takes it.
create table stored_valuation_features (
    entry_no integer not null,
    run_id integer not null,
    kind varchar not null,
    valuation_no integer not null,
    column_no integer not null,
    number double,
    label varchar
);
