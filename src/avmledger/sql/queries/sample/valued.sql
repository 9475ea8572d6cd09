-- The sales that a sample of this run can be drawn from.
select sale_no
from judged_sales
where run_id = $run_id
order by sale_no;
