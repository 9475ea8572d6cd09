-- One row per data row that was left out.
create table stored_exclusions (
    entry_no integer not null,
    dataset_id integer not null,
    source_row integer not null,
    reason varchar not null
);
