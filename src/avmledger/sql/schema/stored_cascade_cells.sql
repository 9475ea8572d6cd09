-- One row per cell of a cascade. Cell 0 is the fallback. `area` is a JSON list of labels.
create table stored_cascade_cells (
    entry_no integer not null,
    cascade_id integer not null,
    cell_no integer not null,
    cell varchar not null,
    area varchar,
    above double,
    up_to double
);
