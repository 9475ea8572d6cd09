-- One row per issued interval and monitored subgroup, the whole included.
create table stored_valuation_members (
    entry_no integer not null,
    run_id integer not null,
    valuation_no integer not null,
    subgroup_no integer not null
);
