-- The prices farthest outside their interval. A sale appears with the first split that missed it.
with missed as (
    select * from intervals
    where run_id = $run_id and regime = $regime and not covered
    qualify row_number() over (partition by sale_no order by split_no) = 1
)

select
    property_id,
    split_no,
    price,
    valuation,
    lower_bound,
    upper_bound,
    greatest(lower_bound - price, price - upper_bound) as outside_by,
    count(*) over () as n_in_all
from missed
order by outside_by desc, sale_no asc
limit 10;
