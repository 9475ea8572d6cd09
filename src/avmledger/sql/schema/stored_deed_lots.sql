-- For supplied figures, one row per parcel that was excluded because its price is for several.
create table stored_deed_lots (
    entry_no integer not null,
    run_id integer not null,
    source_row integer not null,
    property_id varchar,
    sold_on date,
    price double not null,
    valuation double
);
