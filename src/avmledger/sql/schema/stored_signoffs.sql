-- One row per reviewer's decision.
create table stored_signoffs (
    entry_no integer not null,
    run_id integer not null,
    reviewer varchar not null,
    decision varchar not null,
    note varchar not null,
    verdict varchar,
    signed_at varchar,
    statement varchar,
    signature varchar,
    signing_key varchar
);
