-- F is the variance between the models' mean scores over the variance within their folds.
with by_model as (
    select
        comparison_id,
        unnest(case model when 'ols' then ['all'] else ['all', 'machine_learning'] end) as scope,
        count(*) as n_folds,
        avg(score) as cv_mean,
        var_samp(score) as cv_variance
    from cv_scores
    where is_best
    group by comparison_id, model
),

expected as (
    select
        comparison_id,
        scope,
        count(*) - 1 as df_between,
        sum(n_folds - 1) as df_within,
        case
            when avg(cv_variance) > 1e-20 then max(n_folds) * var_samp(cv_mean) / avg(cv_variance)
        end as f
    from by_model
    group by comparison_id, scope
    having count(*) > 1
),

paired as (
    select
        comparison_id,
        format(
            'F({}, {}) = {} over {} is recorded, but the fold scores give F({}, {}) = {}',
            coalesce(recorded.df_between, 0), coalesce(recorded.df_within, 0),
            coalesce(recorded.f::varchar, 'nothing'), scope,
            coalesce(expected.df_between, 0), coalesce(expected.df_within::integer, 0),
            coalesce(expected.f::varchar, 'nothing')
        ) as fault
    from expected
    full join stored_anova as recorded using (comparison_id, scope)
    where
        recorded.df_between is distinct from expected.df_between
        or recorded.df_within is distinct from expected.df_within
        -- A variance of nearly equal scores keeps few digits, hence a millionth.
        or not agrees(recorded.f, expected.f, 1e4 * (1 + coalesce(expected.f, 0)))
)

select
    comparison.entry_no,
    'stored_anova' as table_name,
    format('in comparison {}, {}', comparison_id, paired.fault) as problem
from paired
inner join stored_comparisons as comparison using (comparison_id);
