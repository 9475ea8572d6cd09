-- One row per fold of a candidate. A candidate that could not be fitted has none.
create view cv_scores as
select
    comparison_id,
    candidate_no,
    candidate.model,
    candidate.params,
    candidate.model_rank is not null as is_best,
    scored.fold,
    scored.score
from stored_candidates as candidate
inner join stored_cv_scores as scored using (comparison_id, candidate_no);
