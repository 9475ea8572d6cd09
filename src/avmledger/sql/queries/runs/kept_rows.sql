-- A view's rows for some runs.
select * from $view  -- noqa: AM04
-- DuckDB carries a range through joins, but not a list.
where run_id between list_min([$run_ids]) and list_max([$run_ids]) and run_id in ($run_ids);
