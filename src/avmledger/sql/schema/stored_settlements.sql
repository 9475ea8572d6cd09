-- One row per recorded price. A correction names the row that it replaces, and the entry that
-- first recorded the sale. Format 1 lacks the columns after `reason`.
create table stored_settlements (
    entry_no integer not null,
    settlement_no integer not null,
    source_row integer not null,
    property_id varchar not null,
    sold_on date not null,
    price double not null,
    corrects integer,
    reason varchar,
    first_entry_no integer,
    max_age_days integer,
    is_withdrawn boolean
);
