-- What came of the sales that were recorded against issued intervals.
select
    outcome,
    count(*) as n_sales,
    count(corrects) as n_corrected
from settlements
where run_id = $run_id and is_current
group by outcome
order by outcome <> 'scored', outcome;
