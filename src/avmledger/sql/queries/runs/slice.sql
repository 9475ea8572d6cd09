-- The rows of one run that have a key in some range. DuckDB carries a range through joins.
select * from $view  -- noqa: AM04
where run_id = $run_id and $key between $lowest and $highest;
