-- The findings on when supplied valuations were made.
select
    statistic,
    estimate,
    n_sales,
    verdict
from findings
where run_id = $run_id and topic = 'timing'
order by statistic desc;
