-- The settled sale whose score is a renewed threshold.
select
    sale.property_id,
    sale.price,
    issued.valuation
from stored_live_scores as scored
inner join stored_settlements as sale using (settlement_no)
inner join stored_valuations as issued using (run_id, valuation_no)
inner join stored_live_thresholds as renewed using (run_id, group_no)
where
    scored.run_id = $run_id
    and issued.group_no = $group_no
    and scored.calibration_no = $calibration_no
    and renewed.calibration_no = $calibration_no
    and scored.score = renewed.q
order by sale.settlement_no
limit 1;
