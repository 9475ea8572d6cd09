-- For cv-plus: one row per test sale and fold, valued by the model that left the fold out.
create table stored_fold_valuations (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    sale_no integer not null,
    fold integer not null,
    valuation double not null
);
