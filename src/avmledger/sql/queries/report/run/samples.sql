-- The samples that were drawn from a run.
select
    sample_id,
    size,
    strata,
    draw_no,
    n_draws,
    n_like_runs,
    recorded_at,
    recorded_by
from sample_draws
where run_id = $run_id
order by sample_id;
