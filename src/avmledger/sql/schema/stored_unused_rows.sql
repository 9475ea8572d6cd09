-- One row per data row of a supplier's own file that speaks for no sale. None of its cells is kept.
create table stored_unused_rows (
    entry_no integer not null,
    run_id integer not null,
    source_row integer not null,
    reason varchar not null
);
