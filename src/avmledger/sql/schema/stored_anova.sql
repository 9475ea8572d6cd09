-- One row per analysis of variance.
create table stored_anova (
    entry_no integer not null,
    comparison_id integer not null,
    scope varchar not null,
    df_between integer not null,
    df_within integer not null,
    f double,
    f_critical double not null,
    p_value double
);
