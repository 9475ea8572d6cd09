-- The sales that the ratio verdicts leave out, from the farthest.
select
    property_id,
    source_row,
    sold_on,
    stratum,
    price,
    valuation,
    ratio,
    greatest(fence_low, 0) as fence_low,
    fence_high,
    reason,
    count(*) over () as n_in_all
from trimmed_sales
where run_id = $run_id
order by trim_no
limit 15;
