-- One row per sale that a cascade was chosen on. Sales with one `unit_no` err together.
create table stored_cascade_sales (
    entry_no integer not null,
    cascade_id integer not null,
    sale_no integer not null,
    cell_no integer not null,
    unit_no integer not null,
    fold integer not null
);
