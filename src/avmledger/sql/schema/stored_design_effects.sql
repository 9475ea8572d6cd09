-- For runs with clusters, one row per regime and subgroup: how many of its sales are worth one
-- independent sale.
create table stored_design_effects (
    entry_no integer not null,
    run_id integer not null,
    regime varchar not null,
    subgroup_no integer not null,
    miss_effect double not null,
    error_effect double not null,
    hit_effect double not null
);
