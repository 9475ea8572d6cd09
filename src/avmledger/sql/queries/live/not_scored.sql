-- The recorded sales that scored no interval of a run, by the reason.
select
    outcome,
    count(*) as n_sales
from settlements
where run_id = $run_id and is_current and outcome <> 'scored'
group by outcome
order by n_sales desc, outcome asc;
