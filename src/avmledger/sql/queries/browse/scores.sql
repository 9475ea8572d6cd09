-- The scores that a threshold is the k-th smallest of.
select
    row_number() over (order by scored.score, sale_no) as place,
    run_id,
    scored.split_no,
    sales.property_id,
    scored.valuation,
    scored.score
from calibration_scores as scored
inner join runs using (run_id)
inner join sales using (dataset_id, sale_no)
where run_id = $run_id and scored.split_no = $split_no and scored.group_no = $group_no
order by place;
