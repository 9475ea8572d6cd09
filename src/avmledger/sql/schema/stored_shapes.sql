-- What else went into a calibration score or an interval, for the methods that use more than
-- the valuation.
create table stored_shapes (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    sale_no integer not null,
    group_no integer,
    fold integer,
    base_low double,
    base_high double,
    spread double
);
