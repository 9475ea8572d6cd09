-- One row per file as read.
create table stored_datasets (
    entry_no integer not null,
    dataset_id integer not null,
    table_name varchar not null,
    name varchar not null,
    sha256 varchar not null,
    fingerprint varchar not null,
    n_sales integer not null,
    n_excluded integer not null,
    n_lookalikes integer not null,
    options varchar not null,
    credit varchar
);
