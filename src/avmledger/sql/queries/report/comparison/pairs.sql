-- The test of each pair of models.
select
    model_rank,
    model,
    other_model,
    difference,
    t,
    p_value,
    holm_p_value,
    is_significant,
    count(case when is_significant then 1 end) over () as n_significant
from pairwise_tests
where comparison_id = $comparison_id
order by model_rank, other_rank;
