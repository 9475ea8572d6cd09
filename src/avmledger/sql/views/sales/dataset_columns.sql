-- One row per column of a file: how it was read and what it was used for.
create view dataset_columns as
select
    dataset_id,
    column_no,
    name,
    kind,
    used_as,
    note,
    n_missing,
    n_stray
from stored_columns;
