-- One row each time that a recorded run was asked for again, unless it was among the latest.
create table stored_repeats (
    entry_no integer not null,
    run_id integer not null
);
