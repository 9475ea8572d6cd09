-- One row per test sale in a split. The bounds are null where a supplier gave no usable range.
create table stored_intervals (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    sale_no integer not null,
    price double not null,
    valuation double not null,
    lower_bound double,
    upper_bound double,
    covered boolean
);
