-- One row per comparison of models.
create table stored_comparisons (
    entry_no integer not null,
    comparison_id integer not null,
    dataset_id integer not null,
    fingerprint varchar not null,
    false_alarm_rate double not null,
    settings varchar not null,
    environment varchar not null
);
