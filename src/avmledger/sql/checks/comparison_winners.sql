-- Each model has one best candidate, with its highest mean score, and the models are ranked by
-- those means. Means within rounding of each other may come in either order.
with by_model as (
    select
        comparison_id,
        model,
        count(model_rank) as n_best,
        min(model_rank) as model_rank,
        max(cv_mean) filter (where model_rank is not null) as chosen,
        max(cv_mean) as highest
    from candidates
    group by comparison_id, model
),

ranked as (
    select
        *,
        row_number() over by_rank as place,
        lag(chosen, 1, chosen) over by_rank as above
    from by_model
    window by_rank as (partition by comparison_id order by model_rank, model)
),

judged as (
    select
        comparison_id,
        case
            when n_best <> 1 then format('{} has {} best candidates', model, n_best)
            when chosen is null then format('the best candidate of {} has no scores', model)
            when not agrees(chosen, highest, 1)
                then format('the best of {} scores {}, but another {}', model, chosen, highest)
            when model_rank <> place or not agrees(greatest(chosen, above), above, 1)
                then format('{} is ranked {}, which its mean does not give', model, model_rank)
        end as fault
    from ranked
)

select
    comparison.entry_no,
    'stored_candidates' as table_name,
    format('in comparison {}, {}', comparison_id, judged.fault) as problem
from judged
inner join stored_comparisons as comparison using (comparison_id)
where judged.fault is not null;
