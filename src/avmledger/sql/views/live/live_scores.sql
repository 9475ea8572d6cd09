-- One row per recalibration and sale behind its thresholds: a settled sale, or one of the live
-- split's that made up the window.
create view live_scores as
select
    scored.run_id,
    scored.calibration_no,
    issued.group_no,
    sale.property_id,
    sale.price,
    issued.valuation,
    coalesce(issued.base_low, issued.valuation) as base_low,
    coalesce(issued.base_high, issued.valuation) as base_high,
    coalesce(issued.spread, 1) as spread,
    coalesce(scored.market_factor, 1) as market_factor,
    scored.score,
    scored.settlement_no,
    null::integer as sale_no
from stored_live_scores as scored
inner join stored_settlements as sale on scored.settlement_no = sale.settlement_no
inner join stored_valuations as issued
    on scored.run_id = issued.run_id and scored.valuation_no = issued.valuation_no
union all
select
    carried.run_id,
    carried.calibration_no,
    sale.group_no,
    sale.property_id,
    sale.price,
    sale.valuation,
    sale.base_low,
    sale.base_high,
    sale.spread,
    carried.market_factor,
    carried.score,
    null as settlement_no,
    carried.sale_no
from stored_carried_scores as carried
inner join stored_calibrations as calibration
    on carried.run_id = calibration.run_id and carried.calibration_no = calibration.calibration_no
inner join live_split_sales() as sale
    on
        carried.run_id = sale.run_id
        and calibration.split_no = sale.split_no
        and carried.sale_no = sale.sale_no;
