-- The ratio study's profile: one row per run and statistic that gets a verdict. A row with a
-- subgroup_no is that stratum's.
create table stored_ratio_ranges (
    entry_no integer not null,
    run_id integer not null,
    statistic varchar not null,
    range_low double not null,
    range_high double not null,
    subgroup_no integer
);
