-- One row per point of a model's grid, with its scores over the folds.
create view candidates as
select
    comparison_id,
    candidate_no,
    candidate.model,
    candidate.params,
    candidate.model_rank,
    avg(scored.score order by scored.fold) as cv_mean,
    var_samp(scored.score order by scored.fold) as cv_variance,
    candidate.failure
from stored_candidates as candidate
left join stored_cv_scores as scored using (comparison_id, candidate_no)
group by all;
