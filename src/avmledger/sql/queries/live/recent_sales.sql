-- The settled sales that renew a run's thresholds. After an alarm they are those since the CUSUM
-- stood at zero, since older ones would dilute the change. Otherwise they are the latest, as many
-- in each group as the live split had. Either way a group gets at least the fewest asked for.
with rise as (
    select coalesce(max(n_since_zero), 0) as n_sales
    from alarms
    where run_id = $run_id and is_current and subgroup_no = 0 and alarm_on is not null
)

select
    sale.settlement_no,
    sale.valuation_no,
    sale.sold_on,
    sale.price,
    issued.group_no,
    issued.valuation,
    coalesce(issued.base_low, issued.valuation) as low,
    coalesce(issued.base_high, issued.valuation) as high,
    coalesce(issued.spread, 1) as spread
from scored_sales() as sale
inner join stored_valuations as issued using (run_id, valuation_no)
inner join stored_thresholds as original using (run_id, group_no)
cross join rise
where sale.run_id = $run_id and original.split_no = $split_no
qualify
    row_number() over (order by sale.sold_on desc, sale.tie_break desc) <= rise.n_sales
    or row_number() over (
        partition by issued.group_no order by sale.sold_on desc, sale.tie_break desc
    ) <= greatest($fewest, case when rise.n_sales = 0 then original.m else 0 end)
order by sale.settlement_no;
