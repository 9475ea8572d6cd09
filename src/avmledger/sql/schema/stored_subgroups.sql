-- The groups that a run reports on. Subgroup 0 is the whole. One with a regime exists only there.
create table stored_subgroups (
    entry_no integer not null,
    run_id integer not null,
    subgroup_no integer not null,
    only_regime varchar,
    kind varchar not null,
    dimension varchar not null,
    subgroup varchar not null,
    above double,
    up_to double
);
