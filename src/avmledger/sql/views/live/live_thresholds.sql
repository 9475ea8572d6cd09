-- One row per calibration of issued intervals and group: the threshold in force. Calibration 0 is
-- the run's live split, and later ones come from settled sales.
create view live_thresholds as
with latest as (
    select
        calibration.run_id,
        calibration.calibration_no,
        calibration.latest_sold_on,
        original.group_no,
        original.calibration_group,
        original.valuation_above,
        original.valuation_up_to,
        original.m,
        original.k,
        original.q,
        -- Only in format 1 did a group keep the threshold of an earlier recalibration.
        case
            when renewed.calibration_no = calibration.calibration_no then renewed -- noqa: RF02
            when calibration.market_factor is null then renewed -- noqa: RF02
        end as renewal
    from stored_calibrations as calibration
    inner join stored_thresholds as original
        on calibration.run_id = original.run_id and calibration.split_no = original.split_no
    asof left join stored_live_thresholds as renewed
        on
            calibration.run_id = renewed.run_id
            and original.group_no = renewed.group_no
            and calibration.calibration_no >= renewed.calibration_no
)

select
    run_id,
    calibration_no,
    latest_sold_on,
    group_no,
    calibration_group,
    valuation_above,
    valuation_up_to,
    coalesce(renewal['m'], m) as m,
    coalesce(renewal['k'], k) as k,
    coalesce(renewal['q'], q) as q,
    coalesce(renewal['calibration_no'], 0) as set_in
from latest;
