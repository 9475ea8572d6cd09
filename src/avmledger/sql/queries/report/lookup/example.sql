-- A property that the run tested, to show how one is looked up.
select
    property_id,
    split_no
from intervals
where run_id = $run_id and split_no = $split_no
order by covered, sale_no
limit 1;
