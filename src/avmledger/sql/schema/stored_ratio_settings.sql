-- The rest of the ratio study's profile, and the split of supplied figures. Views choose a fitted
-- run's splits for themselves.
create table stored_ratio_settings (
    entry_no integer not null,
    run_id integer not null,
    split_no integer not null,
    profile varchar not null,
    confidence double not null,
    group_tolerance double not null,
    min_sales integer not null
);
