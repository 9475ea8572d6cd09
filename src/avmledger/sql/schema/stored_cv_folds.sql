-- One row per sale in a comparison. fold is null for a sale that is held out.
create table stored_cv_folds (
    entry_no integer not null,
    comparison_id integer not null,
    sale_no integer not null,
    fold integer
);
