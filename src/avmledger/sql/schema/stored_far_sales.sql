-- One row per sale and feature in which it lies far beyond the other sales. nearest is the closest
-- value among those others. A date is a number of years, as the model takes it.
create table stored_far_sales (
    entry_no integer not null,
    run_id integer not null,
    sale_no integer not null,
    feature varchar not null,
    value double not null,
    nearest double not null
);
