-- One row per data row of a supplier's own file that speaks for no sale, with the reason.
create view unused_rows as
select
    run_id,
    source_row as supplier_row,
    reason
from stored_unused_rows;
