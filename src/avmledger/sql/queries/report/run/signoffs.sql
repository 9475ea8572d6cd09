-- The decisions on a run, from the latest.
select
    coalesce(signed_at, recorded_at) as decided_at,
    reviewer,
    decision,
    note,
    signing_key,
    entry_no,
    count(*) over () as n_in_all
from signoffs
where run_id = $run_id
order by entry_no desc
limit 20;
