-- One row per pair of models, the higher-ranked one first.
create table stored_pairwise_tests (
    entry_no integer not null,
    comparison_id integer not null,
    model varchar not null,
    other_model varchar not null,
    t double not null,
    p_value double not null,
    holm_p_value double not null
);
