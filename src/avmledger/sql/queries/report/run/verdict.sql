-- A run's verdict, and the counts of the findings that bind it.
select
    verdict,
    n_fails,
    n_holds,
    n_unclear
from run_verdicts
where run_id = $run_id;
