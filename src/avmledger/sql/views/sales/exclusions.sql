-- One row per data row that was left out, with the reason.
create view exclusions as
select
    dataset_id,
    source_row,
    reason
from stored_exclusions;
