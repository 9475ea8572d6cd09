-- The other runs whose intervals an entry's prices scored.
select
    run_id,
    count(*) as n_scored
from stored_matches
where run_id <> $run_id and entry_no = $entry_no and outcome = 'scored'
group by run_id
order by run_id;
