-- Answer later queries on a view from the table that keeps it.
create or replace view $view as
select * from $kept;  -- noqa: AM04
