-- The findings on all the sales, for the run's own figures. Those that count come first.
select
    topic,
    statistic,
    regime,
    verdict,
    is_binding,
    n_sales,
    estimate,
    range_low,
    range_high
from findings
where run_id = $run_id and is_promised and subgroup_no = 0 and kind <> 'sale'
order by not is_binding, verdict <> 'fails', topic, regime <> $regime, regime, statistic;
