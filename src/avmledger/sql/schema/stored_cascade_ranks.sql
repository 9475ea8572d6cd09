-- One row per fold, cell and position. Fold 0 is the cascade itself. Each other fold has the order
-- that was chosen without its sales.
create table stored_cascade_ranks (
    entry_no integer not null,
    cascade_id integer not null,
    fold integer not null,
    cell_no integer not null,
    position integer not null,
    run_id integer not null
);
