-- The area through which each sale got its joined attributes. With no dimension, a row
-- serves them all.
create table stored_areas (
    entry_no integer not null,
    run_id integer not null,
    sale_no integer not null,
    area_no integer not null,
    dimension varchar
);
