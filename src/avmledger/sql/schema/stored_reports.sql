-- One row per report that was sealed as it was written.
create table stored_reports (
    entry_no integer not null,
    sha256 varchar not null,
    form varchar not null,
    shows_entry_no integer not null,
    release varchar not null
);
