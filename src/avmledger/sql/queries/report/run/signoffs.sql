-- The decisions on a run, from the latest.
select
    recorded_at,
    reviewer,
    decision,
    note,
    entry_no,
    count(*) over () as n_in_all
from signoffs
where run_id = $run_id
order by entry_no desc
limit 20;
