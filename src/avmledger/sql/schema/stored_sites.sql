-- For a roll with coordinates, one row per valued sale. Sales at one point share a site.
create table stored_sites (
    entry_no integer not null,
    run_id integer not null,
    sale_no integer not null,
    site_no integer not null
);
