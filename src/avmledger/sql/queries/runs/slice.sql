-- The rows of one run that have a column in some range. DuckDB carries a range through joins.
select * from $view  -- noqa: AM04
where run_id = $run_id and $column between $first and $last;
