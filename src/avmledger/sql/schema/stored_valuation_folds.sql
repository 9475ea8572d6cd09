-- For cv-plus: one row per issued interval and fold, valued by the model that left the fold out.
create table stored_valuation_folds (
    entry_no integer not null,
    run_id integer not null,
    valuation_no integer not null,
    fold integer not null,
    valuation double not null
);
