-- One row per recorded price and run: the interval that it met, and whether that was scored.
create table stored_matches (
    entry_no integer not null,
    run_id integer not null,
    settlement_no integer not null,
    valuation_no integer,
    outcome varchar not null,
    covered boolean
);
