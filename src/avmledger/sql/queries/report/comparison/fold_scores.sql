-- The fold scores of each model's best candidate.
select
    best.model,
    best.params,
    best.cv_mean,
    best.test_score,
    min(scored.score) as lowest,
    max(scored.score) as highest,
    list(scored.score order by scored.fold) as fold_scores
from model_comparison as best
inner join cv_scores as scored using (comparison_id, model, params)
where best.comparison_id = $comparison_id
group by best.model_rank, best.model, best.params, best.cv_mean, best.test_score
order by best.model_rank;
