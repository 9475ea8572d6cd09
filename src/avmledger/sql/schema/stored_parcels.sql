-- One row per valued parcel of the roll, sold or not, after rescaling by the assessment level.
-- Neither its id nor any other of its cells is kept.
create table stored_parcels (
    entry_no integer not null,
    run_id integer not null,
    source_row integer not null,
    cell_no integer not null,
    valuation double not null,
    prior double
);
