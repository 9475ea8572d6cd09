-- The intervals and declined orders that one entry sealed, as they now stand.
select
    run_id,
    valuation_no,
    property_id,
    valued_on,
    is_withdrawn
from valuations
where entry_no = $entry_no
union all
select
    run_id,
    valuation_no,
    property_id,
    valued_on,
    is_withdrawn
from declined_orders
where entry_no = $entry_no
order by valuation_no;
