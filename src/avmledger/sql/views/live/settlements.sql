-- One row per recorded sale price and run. A corrected row stays, with is_current false.
create view settlements as
select
    matched.run_id,
    sale.settlement_no,
    sale.property_id,
    sale.sold_on,
    sale.price,
    matched.outcome,
    matched.valuation_no,
    matched.covered,
    correction.corrects is null as is_current,
    sale.corrects,
    sale.reason,
    sale.source_row,
    entry.recorded_at,
    sale.entry_no
from stored_settlements as sale
inner join stored_matches as matched on sale.settlement_no = matched.settlement_no
inner join stored_entries as entry on sale.entry_no = entry.entry_no
left join stored_settlements as correction on sale.settlement_no = correction.corrects;
