-- One row per sale in a sample. `n_valued` is the number that its stratum had to draw from.
create table stored_sampled_sales (
    entry_no integer not null,
    sample_id integer not null,
    pick_no integer not null,
    sale_no integer not null,
    stratum varchar not null,
    n_valued integer not null
);
