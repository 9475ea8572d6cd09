-- Each scored sale once for the whole and once for each of its subgroups. An unbounded interval
-- cannot miss, so it is no evidence and is left out.
create macro monitored_sales() as table
    select
        sale.run_id,
        issued.calibration_no,
        member.subgroup_no,
        sale.valuation_no,
        sale.sold_on,
        sale.tie_break,
        sale.covered,
        sale.price > issued.upper_bound as is_above
    from scored_sales() as sale
    inner join stored_valuations as issued
        on sale.run_id = issued.run_id and sale.valuation_no = issued.valuation_no
    inner join stored_valuation_members as member
        on sale.run_id = member.run_id and sale.valuation_no = member.valuation_no
    where isfinite(issued.upper_bound);
