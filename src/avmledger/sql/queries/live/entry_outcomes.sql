-- What came of the sales that one entry recorded or matched again.
select
    outcome,
    count(distinct settlement_no) as n_sales
from stored_matches
where entry_no = $entry_no
group by outcome
order by n_sales desc, outcome asc;
