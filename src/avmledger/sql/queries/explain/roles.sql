-- One sale's role in each split, with its score or its interval there.
with scored as (
    select * from stored_scores
    where run_id = $run_id and sale_no = $sale_no
),

tested as (
    select * from stored_intervals
    where run_id = $run_id and sale_no = $sale_no
)

select
    assignments.split_no,
    splits.regime,
    assignments.role,
    coalesce(tested.valuation, scored.valuation) as valuation,
    scored.score,
    tested.lower_bound,
    tested.upper_bound,
    tested.covered,
    tested.price
from assignments
inner join splits using (run_id, split_no)
left join scored using (split_no)
left join tested using (split_no)
where assignments.run_id = $run_id and assignments.sale_no = $sale_no
order by assignments.split_no;
