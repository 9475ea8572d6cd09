-- The findings as they stood when a reviewer signed.
create table stored_signed_findings (
    entry_no integer not null,
    run_id integer not null,
    regime varchar,
    topic varchar not null,
    statistic varchar not null,
    dimension varchar not null,
    subgroup varchar not null,
    n_sales integer not null,
    estimate double,
    verdict varchar not null,
    is_binding boolean
);
