-- Each regime's test on all sales.
select
    regime,
    n_sales,
    coverage,
    ci_low,
    ci_high,
    above_rate,
    below_rate,
    verdict,
    mean_width
from coverage_tests
where run_id = $run_id and kind = 'all'
order by regime <> 'supplied', regime <> 'random', regime;
