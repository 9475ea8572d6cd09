-- One row per usable sale. With no id column, property_id is null.
create table stored_sales (
    entry_no integer not null,
    dataset_id integer not null,
    sale_no integer not null,
    source_row integer not null,
    property_id varchar,
    sold_on date,
    price double not null
);
