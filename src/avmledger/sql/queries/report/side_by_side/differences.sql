-- Each pair of runs on each measure, and whether they differ by more than chance.
select
    run_a,
    run_b,
    measure,
    difference as gap,
    ci_low,
    ci_high,
    is_paired,
    n_a,
    n_b,
    is_significant,
    better_run,
    reason
from $run_differences
where measure <> 'mdape'
order by run_a, run_b, measure_no;
