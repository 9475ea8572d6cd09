-- Work a view out once for some runs.
create table $kept as
select * from $view  -- noqa: AM04
where run_id in ($run_ids);
