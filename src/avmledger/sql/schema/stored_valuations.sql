-- One row per issued interval. The valuation and base range are the model's own, and only the
-- bounds have the calibration's market factor in them. group_no is -1 for a calibration group
-- that the run never saw. Format 1 lacks the columns after `outside_training`.
create table stored_valuations (
    entry_no integer not null,
    run_id integer not null,
    valuation_no integer not null,
    calibration_no integer not null,
    source_row integer not null,
    property_id varchar not null,
    valued_on date not null,
    valuation double not null,
    lower_bound double not null,
    upper_bound double not null,
    group_no integer not null,
    base_low double,
    base_high double,
    spread double,
    outside_training varchar,
    is_claimed boolean,
    fsd double,
    p_within_10 double,
    below double,
    p_below double
);
