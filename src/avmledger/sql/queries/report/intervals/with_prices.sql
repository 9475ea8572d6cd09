-- Up to 80 of a split's intervals, evenly spaced in order of valuation.
with ranked as (
    select
        *,
        row_number() over (order by valuation, sale_no) as position
    from intervals
    where run_id = $run_id and split_no = $split_no and covered is not null
),

spacing as (
    select ceil(n_test / 80)::integer as step
    from splits
    where run_id = $run_id and split_no = $split_no
)

select
    ranked.property_id,
    ranked.price,
    ranked.valuation,
    ranked.lower_bound,
    ranked.upper_bound,
    ranked.covered,
    spacing.step,
    count(case when not ranked.covered then 1 end) over () as n_missed
from ranked
cross join spacing
where ranked.position % spacing.step = spacing.step // 2
order by ranked.position;
