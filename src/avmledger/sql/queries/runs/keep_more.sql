-- Add further runs to a view that is being kept.
insert into $kept
select * from $view  -- noqa: AM04
where run_id in ($run_ids);
