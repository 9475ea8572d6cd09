-- Each model's best candidate, in validation and on the held-out sales.
select
    model,
    cv_mean,
    cv_variance,
    test_score,
    gap,
    test_mae
from model_comparison
where comparison_id = $comparison_id
order by model_rank;
