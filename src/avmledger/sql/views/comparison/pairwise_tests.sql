-- One row per pair of models in a comparison: a two-sided t test of their fold scores, with
-- Nadeau and Bengio's correction for overlapping training sets.
create view pairwise_tests as
with best as (
    select
        comparison_id,
        model,
        model_rank,
        cv_mean
    from candidates
    where model_rank is not null
)

select
    test.comparison_id,
    test.model,
    test.other_model,
    higher.model_rank,
    other.model_rank as other_rank,
    higher.cv_mean - other.cv_mean as difference,
    test.t,
    test.p_value,
    test.holm_p_value,
    test.holm_p_value < comparison.false_alarm_rate as is_significant
from stored_pairwise_tests as test
inner join stored_comparisons as comparison on test.comparison_id = comparison.comparison_id
inner join best as higher on test.comparison_id = higher.comparison_id and test.model = higher.model
inner join best as other
    on test.comparison_id = other.comparison_id and test.other_model = other.model;
