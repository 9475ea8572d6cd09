-- What differs between two runs: all the sales first, and then group by group.
select * -- noqa: AM04
from run_differences([$run_ids], $regime, $may_pair, true)
order by kind <> 'all', dimension, subgroup, measure_no;
