-- The tables, macros and views as they were installed, so that a replaced one can be found.
create table stored_definitions (
    entry_no integer not null,
    name varchar not null,
    kind varchar not null,
    source varchar not null
);
