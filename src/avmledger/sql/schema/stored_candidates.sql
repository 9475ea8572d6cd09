-- One row per point of a model's grid. model_rank is null unless it is that model's best.
create table stored_candidates (
    entry_no integer not null,
    comparison_id integer not null,
    candidate_no integer not null,
    model varchar not null,
    params varchar not null,
    model_rank integer,
    failure varchar
);
