-- The sale whose score is a renewed threshold, valued at the market's level of its time.
select
    scored.property_id,
    scored.price,
    scored.valuation * scored.market_factor as valuation
from live_scores as scored
inner join stored_live_thresholds as renewed using (run_id, calibration_no, group_no)
where
    scored.run_id = $run_id
    and scored.group_no = $group_no
    and scored.calibration_no = $calibration_no
    and scored.score = renewed.q
order by scored.settlement_no, scored.sale_no
limit 1;
