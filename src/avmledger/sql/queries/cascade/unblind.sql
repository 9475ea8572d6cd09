-- Those of the runs that fail `timing`.
select distinct run_id
from findings
where run_id in ($run_ids) and topic = 'timing' and verdict = 'fails' and is_promised;
