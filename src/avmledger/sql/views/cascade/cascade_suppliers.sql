-- One row per run that was offered to a cascade.
create view cascade_suppliers as
select
    cascade_id,
    run_id,
    name,
    left_out
from stored_cascade_suppliers;
