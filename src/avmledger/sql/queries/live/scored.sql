-- A run's scored sales, newest first, with the model's own figures for each.
select
    sale.settlement_no,
    sale.valuation_no,
    sale.first_entry_no,
    sale.sold_on,
    sale.price,
    sale.covered,
    issued.calibration_no,
    issued.group_no,
    isfinite(issued.upper_bound) as is_bounded,
    issued.valuation,
    coalesce(issued.base_low, issued.valuation) as base_low,
    coalesce(issued.base_high, issued.valuation) as base_high,
    coalesce(issued.spread, 1) as spread
from scored_sales() as sale
inner join stored_valuations as issued using (run_id, valuation_no)
where sale.run_id = $run_id
order by sale.sold_on desc, sale.tie_break desc;
