-- A supplier's values, and the prices that they are judged against.
select
    valuation,
    price
from claims
where run_id = $run_id
order by sale_no;
