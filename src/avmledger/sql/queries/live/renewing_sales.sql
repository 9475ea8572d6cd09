-- The sales behind a calibration's renewed thresholds, each price taken back to the model's level.
select
    scored.group_no,
    scored.price / scored.market_factor as price,
    scored.valuation,
    scored.base_low,
    scored.base_high,
    scored.spread
from live_scores as scored
inner join live_thresholds as threshold
    on
        scored.run_id = threshold.run_id
        and scored.group_no = threshold.group_no
        and scored.calibration_no = threshold.set_in
where scored.run_id = $run_id and threshold.calibration_no = $calibration_no;
