-- One row per order that a supplier gave no usable figures for. It is numbered with the run's
-- issued intervals.
create table stored_declined_orders (
    entry_no integer not null,
    run_id integer not null,
    valuation_no integer not null,
    source_row integer not null,
    property_id varchar not null,
    valued_on date not null,
    state varchar not null
);
