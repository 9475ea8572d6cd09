-- What differs between two runs: all the sales first, and then group by group.
select * -- noqa: AM04
from $run_differences
order by kind <> 'all', dimension, subgroup, measure_no;
