-- One row per calibration of issued intervals and group: the threshold in force. Calibration 0 is
-- the run's live split, and later ones come from settled sales.
create view live_thresholds as
select
    calibration.run_id,
    calibration.calibration_no,
    calibration.latest_sold_on,
    original.group_no,
    original.calibration_group,
    original.valuation_above,
    original.valuation_up_to,
    coalesce(renewed.m, original.m) as m,
    coalesce(renewed.k, original.k) as k,
    coalesce(renewed.q, original.q) as q,
    coalesce(renewed.calibration_no, 0) as set_in
from stored_calibrations as calibration
inner join stored_thresholds as original
    on calibration.run_id = original.run_id and calibration.split_no = original.split_no
asof left join stored_live_thresholds as renewed
    on
        calibration.run_id = renewed.run_id
        and original.group_no = renewed.group_no
        and calibration.calibration_no >= renewed.calibration_no;
