-- The rows of a supplier's own file that speak for no sale.
select
    source_row,
    reason
from stored_unused_rows
where run_id = $run_id
order by source_row;
