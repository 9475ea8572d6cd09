-- A run's regimes, with the one that its accuracy is judged in first.
select regime
from stored_splits
where run_id = $run_id
group by regime
order by regime_rank(regime) nulls last;
