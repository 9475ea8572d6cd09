-- One row per issued interval, with the sale that scored it once there is one.
create view valuations as
select
    issued.run_id,
    issued.property_id,
    coalesce(correction.valued_on, issued.valued_on) as valued_on,
    issued.valuation * coalesce(calibration.market_factor, 1) as valuation,
    issued.lower_bound,
    issued.upper_bound,
    sale.sold_on,
    sale.price,
    sale.covered,
    case
        when sale.price is not null
            then is_sealed_before(
                coalesce(redated.recorded_at, entry.recorded_at), sale.sold_on, settled.recorded_at
            )
    end as sealed_before_sale,
    issued.outside_training,
    issued.valuation_no,
    issued.calibration_no,
    entry.recorded_at,
    issued.entry_no,
    issued.fsd,
    issued.p_within_10,
    issued.below,
    issued.p_below,
    coalesce(calibration.market_factor, 1) as market_factor,
    coalesce(issued.is_claimed, false) as is_claimed,
    coalesce(correction.is_withdrawn, false) as is_withdrawn,
    correction.reason
from stored_valuations as issued
inner join stored_entries as entry on issued.entry_no = entry.entry_no
left join stored_calibrations as calibration
    on issued.run_id = calibration.run_id and issued.calibration_no = calibration.calibration_no
left join corrected_valuations() as correction
    on issued.run_id = correction.run_id and issued.valuation_no = correction.valuation_no
-- A date that is chosen after the sale could pick the best of several intervals.
left join stored_entries as redated
    on correction.entry_no = redated.entry_no and not correction.is_withdrawn
left join scored_sales() as sale
    on issued.run_id = sale.run_id and issued.valuation_no = sale.valuation_no
left join stored_entries as settled on sale.first_entry_no = settled.entry_no;
