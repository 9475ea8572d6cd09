-- Someone else's figures: one row per sale, after rescaling by the assessment level.
-- source_row is the sale's row in the supplier's own file, if it has one, and roll_row its
-- parcel's in the roll.
create table stored_claims (
    entry_no integer not null,
    run_id integer not null,
    sale_no integer not null,
    valuation double,
    lower_bound double,
    upper_bound double,
    fsd double,
    valued_on date,
    time_factor double,
    confidence double,
    source_row integer,
    roll_row integer
);
