-- The supplied valuations that are farthest from their price, by ratio.
select
    property_id,
    split_no,
    price,
    valuation,
    valuation / price as ratio,
    count(*) over () as n_in_all
from intervals
where run_id = $run_id and regime = 'supplied'
order by greatest(ratio, 1 / ratio) desc, sale_no asc
limit 10;
