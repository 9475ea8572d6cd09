-- One row per calibration sale in a split.
create table stored_scores (
    entry_no integer not null using compression rle,
    run_id integer not null using compression rle,
    split_no integer not null using compression rle,
    sale_no integer not null,
    valuation double not null,
    score double not null
);
