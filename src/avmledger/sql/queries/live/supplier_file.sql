-- The first run of a supplier that sent a file of its own, if there is one.
select run_id from stored_runs
where (settings ->> '$.file.name') is not null
order by run_id
limit 1;
