-- One row per cell of the roll and dimension. A cell's parcels share their stratum and groups.
create table stored_roll_cells (
    entry_no integer not null,
    run_id integer not null,
    cell_no integer not null,
    dimension varchar not null,
    subgroup varchar not null
);
