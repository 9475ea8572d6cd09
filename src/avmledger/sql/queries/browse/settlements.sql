-- The sales that were recorded against a run's issued intervals.
select * from settlements -- noqa: AM04
where run_id = $run_id
order by settlement_no;
