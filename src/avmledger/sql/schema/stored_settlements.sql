-- One row per recorded price. A correction names the row that it replaces.
create table stored_settlements (
    entry_no integer not null,
    settlement_no integer not null,
    source_row integer not null,
    property_id varchar not null,
    sold_on date not null,
    price double not null,
    corrects integer,
    reason varchar
);
