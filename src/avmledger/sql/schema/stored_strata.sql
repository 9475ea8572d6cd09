-- One row per class of property. One that has parcels but no sales has no subgroup.
create table stored_strata (
    entry_no integer not null,
    run_id integer not null,
    subgroup_no integer,
    dimension varchar not null,
    stratum varchar not null,
    profile varchar not null,
    edition varchar not null,
    assessment_level double not null
);
