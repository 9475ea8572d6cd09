-- One row per correction of an issued interval or a declined order: its right date, or null if it
-- is withdrawn.
create table stored_valuation_corrections (
    entry_no integer not null,
    run_id integer not null,
    valuation_no integer not null,
    valued_on date,
    reason varchar not null
);
