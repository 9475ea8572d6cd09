-- The chain: one row per write.
create table stored_entries (
    entry_no integer not null,
    kind varchar not null,
    recorded_at timestamp not null,
    recorded_by varchar not null,
    manifest varchar not null,
    previous_digest varchar not null,
    digest varchar not null
);
