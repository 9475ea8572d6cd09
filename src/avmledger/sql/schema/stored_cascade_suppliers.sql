-- One row per run that was offered to a cascade. `left_out` is why it is barred, if it is.
create table stored_cascade_suppliers (
    entry_no integer not null,
    cascade_id integer not null,
    run_id integer not null,
    name varchar not null,
    left_out varchar
);
