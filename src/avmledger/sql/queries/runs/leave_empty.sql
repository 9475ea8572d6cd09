-- Answer later queries on a view with no rows.
create or replace view $view as
select 0 as run_id
where false;
