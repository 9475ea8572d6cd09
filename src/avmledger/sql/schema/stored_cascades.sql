-- One row per cascade. `areas` and `tiers` are JSON lists: the columns, and the edges.
create table stored_cascades (
    entry_no integer not null,
    cascade_id integer not null,
    fingerprint varchar not null,
    areas varchar not null,
    tiers varchar not null
);
