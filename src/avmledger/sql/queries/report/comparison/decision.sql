-- Whether the winner is of some use, and is shown to beat every other model.
select coalesce(bool_and(winner.cv_mean > 0 and pair.is_significant), false) as is_decided
from pairwise_tests as pair
inner join candidates as winner using (comparison_id, model_rank)
where pair.comparison_id = $comparison_id and pair.model_rank = 1;
