-- One row per site and each of its nearest others.
create table stored_neighbours (
    entry_no integer not null,
    run_id integer not null,
    site_no integer not null,
    neighbour_no integer not null
);
