-- The calibration sale whose score is the threshold.
select
    sales.sale_no,
    sales.property_id,
    sales.price,
    scored.valuation
from calibration_scores as scored
inner join thresholds using (run_id, split_no, group_no)
inner join runs using (run_id)
inner join sales using (dataset_id, sale_no)
where
    scored.run_id = $run_id
    and scored.split_no = $split_no
    and scored.group_no = $group_no
    and scored.score = thresholds.q
order by sales.sale_no
limit 1;
