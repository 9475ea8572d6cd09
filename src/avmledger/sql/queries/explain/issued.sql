-- A property's issued intervals, with the figures that their bounds were built from.
select
    valuations.*, -- noqa: AM04
    issued.group_no,
    calibration.split_no,
    calibration.aim,
    calibration.is_restated,
    issued.valued_on as first_valued_on,
    issued.valuation as base_valuation,
    coalesce(issued.base_low, issued.valuation) as base_low,
    coalesce(issued.base_high, issued.valuation) as base_high,
    coalesce(issued.spread, 1) as spread
from valuations
inner join stored_valuations as issued using (run_id, valuation_no, calibration_no)
inner join live_calibrations as calibration using (run_id, calibration_no)
where valuations.run_id = $run_id and valuations.property_id = $property_id
order by valuations.valuation_no;
