-- How each column of a file was understood.
create table stored_columns (
    entry_no integer not null,
    dataset_id integer not null,
    column_no integer not null,
    name varchar not null,
    kind varchar not null,
    used_as varchar not null,
    note varchar not null,
    n_missing integer not null,
    n_stray integer not null
);
