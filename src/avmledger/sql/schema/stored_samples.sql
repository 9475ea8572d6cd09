-- One row per draw of a sample. The seed is the checkpoint that sealed the run.
create table stored_samples (
    entry_no integer not null,
    sample_id integer not null,
    run_id integer not null,
    seed varchar not null,
    size integer not null,
    strata varchar
);
