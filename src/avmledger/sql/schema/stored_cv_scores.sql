-- One row per fold of a candidate that could be fitted on every fold.
create table stored_cv_scores (
    entry_no integer not null,
    comparison_id integer not null,
    candidate_no integer not null,
    fold integer not null,
    score double not null
);
