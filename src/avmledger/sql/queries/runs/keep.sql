-- Work a view out once for some runs, and answer later queries on it from that table.
create table $kept as
select * from $view  -- noqa: AM04
where run_id in ($run_ids);

create or replace view $view as
select * from $kept;  -- noqa: AM04
