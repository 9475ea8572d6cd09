-- The findings on the bounds and the width of a run's intervals.
select
    topic,
    statistic,
    regime,
    estimate,
    verdict
from findings
where run_id = $run_id and topic in ('bounds', 'width')
order by statistic, regime <> $regime, regime;
