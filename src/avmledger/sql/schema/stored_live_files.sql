-- One row per file that was valued or settled. Only a settled file has a maximum age.
create table stored_live_files (
    entry_no integer not null,
    run_id integer not null,
    name varchar not null,
    sha256 varchar not null,
    options varchar not null,
    n_rows integer not null,
    n_excluded integer not null,
    max_age_days integer
);
