-- A run's calibrations in order. One is stale if a sale that it could see has been corrected since,
-- and has news if a sale has arrived since its original.
with arrived as (
    select
        sale.entry_no,
        sale.first_entry_no,
        bool_or(matched.outcome = 'scored' or earlier.outcome = 'scored') as is_scored
    from recorded_sales() as sale
    inner join stored_matches as matched on sale.settlement_no = matched.settlement_no
    left join stored_matches as earlier
        on sale.corrects = earlier.settlement_no and matched.run_id = earlier.run_id
    where matched.run_id = $run_id
    group by sale.entry_no, sale.first_entry_no
)

select
    calibration.calibration_no,
    calibration.original_no,
    calibration.original_entry_no,
    calibration.split_no,
    calibration.market_factor,
    calibration.aim,
    calibration.is_restated,
    exists ( -- noqa: LT01, LT06
        select 1 from arrived
        where
            arrived.is_scored
            and arrived.first_entry_no < calibration.original_entry_no
            and arrived.entry_no > calibration.entry_no
    ) as is_stale,
    -- A recalibration in format 1 did not follow the market, so one that does is news too.
    exists ( -- noqa: LT01, LT06
        select 1 from arrived
        where arrived.first_entry_no > calibration.original_entry_no
    )
    or (calibration.calibration_no > 0 and stored.market_factor is null) as has_news
from live_calibrations as calibration
inner join stored_calibrations as stored using (run_id, calibration_no)
where calibration.run_id = $run_id
order by calibration.calibration_no;
