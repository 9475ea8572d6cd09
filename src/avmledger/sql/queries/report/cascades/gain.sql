-- A cascade against one order everywhere, on sales that did not choose the order.
select
    n_submitted,
    hit_rate,
    ppe10,
    one_order_ppe10,
    gain,
    ci_low,
    ci_high,
    is_significant
from cascade_gains
where cascade_id = $cascade_id;
