-- One row per order that a supplier gave no usable figures for, in a file that `value` sealed.
create view declined_orders as
select
    declined.run_id,
    declined.property_id,
    coalesce(correction.valued_on, declined.valued_on) as valued_on,
    declined.state,
    coalesce(correction.is_withdrawn, false) as is_withdrawn,
    correction.reason,
    declined.valuation_no,
    declined.source_row,
    declined.entry_no
from stored_declined_orders as declined
left join corrected_valuations() as correction
    on declined.run_id = correction.run_id and declined.valuation_no = correction.valuation_no;
