-- One row per calibration sale in a split.
create table stored_scores (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    sale_no integer not null,
    valuation double not null,
    score double not null
);
