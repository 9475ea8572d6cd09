-- Each pair of models has the corrected t, p-value and Holm's p-value that its fold scores give.
with best as (
    select
        comparison_id,
        candidate.model,
        candidate.model_rank,
        scored.fold,
        scored.score
    from stored_candidates as candidate
    inner join stored_cv_scores as scored using (comparison_id, candidate_no)
    where candidate.model_rank is not null
),

statistics as (
    select
        comparison_id,
        higher.model,
        other.model as other_model,
        count(*) - 1 as df,
        avg(higher.score - other.score) / sqrt(
            greatest(var_samp(higher.score - other.score), 1e-20) * (1 / count(*) + 1 / df)
        ) as t
    from best as higher
    inner join best as other using (comparison_id, fold)
    where higher.model_rank < other.model_rank
    group by comparison_id, higher.model, other.model
),

tails as (
    select
        *,
        1 - t_within(atan(abs(t) / sqrt(df)), df) as p_value
    from statistics
),

steps as (
    select
        *,
        p_value * row_number() over (partition by comparison_id order by p_value desc) as step
    from tails
),

expected as (
    select
        *,
        least(1, max(step) over (partition by comparison_id order by p_value)) as holm_p_value
    from steps
),

paired as (
    select
        comparison_id,
        format(
            '{} against {} has t, p and Holm''s p of {}, but the fold scores give {}',
            model, other_model,
            [recorded.t, recorded.p_value, recorded.holm_p_value]::varchar,
            [expected.t, expected.p_value, expected.holm_p_value]::varchar
        ) as fault
    from expected
    full join stored_pairwise_tests as recorded using (comparison_id, model, other_model)
    where
        -- A variance of nearly equal scores keeps few digits, hence a millionth.
        not agrees(recorded.t, expected.t, 1e4 * (1 + abs(expected.t)))
        or not agrees(recorded.p_value, expected.p_value, 1e4)
        or not agrees(recorded.holm_p_value, expected.holm_p_value, 1e4)
)

select
    comparison.entry_no,
    'stored_pairwise_tests' as table_name,
    format('in comparison {}, {}', comparison_id, paired.fault) as problem
from paired
inner join stored_comparisons as comparison using (comparison_id);
