-- Answer later queries as if a refit's intervals, in `refitted`, stood in place of a run's own.
create or replace view stored_intervals as
select
    recorded.entry_no,
    recorded.run_id,
    recorded.split_no,
    recorded.sale_no,
    recorded.price,
    coalesce(refitted.valuation, recorded.valuation) as valuation,
    coalesce(refitted.lower_bound, recorded.lower_bound) as lower_bound,
    coalesce(refitted.upper_bound, recorded.upper_bound) as upper_bound,
    coalesce(refitted.covered, recorded.covered) as covered
from ledger.stored_intervals as recorded
left join refitted on recorded.split_no = refitted.split_no and recorded.sale_no = refitted.sale_no
where recorded.run_id = $run_id;
