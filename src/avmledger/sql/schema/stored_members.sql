-- One row per sale in a subgroup other than the whole.
create table stored_members (
    entry_no integer not null,
    run_id integer not null,
    sale_no integer not null,
    subgroup_no integer not null
);
