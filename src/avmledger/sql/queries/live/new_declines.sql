-- The rows of the `batch` of declined orders that the run has not recorded.
select min(batch.row_no) as row_no
from batch
anti join declined_orders as declined
    on
        declined.run_id = $run_id
        and not declined.is_withdrawn
        and batch.property_id = declined.property_id
        and date '1970-01-01' + batch.day = declined.valued_on
group by batch.property_id, batch.day
order by row_no;
