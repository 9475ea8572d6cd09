-- One row per held-out sale and best candidate of a model.
create table stored_test_valuations (
    entry_no integer not null,
    comparison_id integer not null,
    candidate_no integer not null,
    sale_no integer not null,
    valuation double not null
);
