-- The prices that one entry recorded, each with its interval in one run.
select
    sale.source_row,
    sale.property_id,
    sale.sold_on,
    sale.price,
    matched.outcome,
    issued.valued_on,
    issued.valuation,
    issued.lower_bound,
    issued.upper_bound,
    matched.covered,
    case when matched.outcome = 'scored' then issued.sealed_before_sale end as sealed_before_sale,
    sale.corrects is not null as is_correction
from stored_settlements as sale
inner join stored_matches as matched using (entry_no, settlement_no)
left join valuations as issued using (run_id, valuation_no)
where matched.run_id = $run_id and sale.entry_no = $entry_no
order by sale.settlement_no;
