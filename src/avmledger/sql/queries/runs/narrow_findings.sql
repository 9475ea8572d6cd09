-- The findings without some topics, which DuckDB then does not work out.
create view narrowed_findings with (defer_binding) as -- noqa: PRS
select * from findings  -- noqa: AM04
where topic not in ($topics);
