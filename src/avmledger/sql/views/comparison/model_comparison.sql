-- One row per model of a comparison: its best candidate, in validation and on the held-out sales.
create view model_comparison as
with tested as (
    select
        comparison_id,
        model,
        1 - avg(pow(price - valuation, 2)) / var_pop(price) as test_score,
        avg(abs(price - valuation)) as test_mae
    from test_valuations
    group by comparison_id, model
)

select
    comparison_id,
    model,
    best.model_rank,
    best.params,
    best.cv_mean,
    sqrt(best.cv_variance) as cv_sd,
    best.cv_variance,
    tested.test_score,
    tested.test_score - best.cv_mean as gap,
    tested.test_mae
from candidates as best
inner join tested using (comparison_id, model)
where best.model_rank is not null;
