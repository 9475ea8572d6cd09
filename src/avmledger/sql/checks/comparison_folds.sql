-- Every sale has one place, which all sales of its property share. Each model values the held-out
-- sales, and no others.
with times_valued as (
    select
        comparison_id,
        sale_no,
        count(*) as n_valuations
    from stored_test_valuations
    group by comparison_id, sale_no
),

model_counts as (
    select
        comparison_id,
        count(model_rank) as n_models
    from stored_candidates
    group by comparison_id
),

placed as (
    select
        comparison.entry_no,
        comparison_id,
        sale_no,
        sale.property_id,
        count(assigned.entry_no) as n_places,
        coalesce(min(assigned.fold), -1) as place
    from stored_comparisons as comparison
    inner join stored_sales as sale using (dataset_id)
    left join stored_cv_folds as assigned using (comparison_id, sale_no)
    group by all
),

judged as (
    select
        placed.entry_no,
        comparison_id,
        sale_no,
        case
            when placed.n_places <> 1 then format('is assigned {} times', placed.n_places)
            when
                placed.property_id is not null
                and placed.place <> min(placed.place) over same_property
                then 'is parted from another sale of its property'
            when coalesce(valued.n_valuations, 0) <> (placed.place = -1)::integer * models.n_models
                then format(
                    'is {}, but has {} test valuations',
                    case placed.place when -1 then 'held out' else 'in a fold' end,
                    coalesce(valued.n_valuations, 0)
                )
        end as fault
    from placed
    left join times_valued as valued using (comparison_id, sale_no)
    left join model_counts as models using (comparison_id)
    window same_property as (partition by comparison_id, placed.property_id)
)

select
    entry_no,
    'stored_cv_folds' as table_name,
    format('in comparison {}, sale {} {}', comparison_id, sale_no, fault) as problem
from judged
where fault is not null;
