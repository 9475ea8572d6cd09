-- One row per calibration of a run's issued intervals. Number 0 is the run's live split, and later
-- ones follow the settled sales, or redo an earlier one after a correction or a refit.
create view live_calibrations as
select
    calibration.run_id,
    calibration.calibration_no,
    calibration.latest_sold_on,
    coalesce(calibration.market_factor, 1) as market_factor,
    coalesce(calibration.aim, run.level) as aim,
    original.calibration_no as original_no,
    calibration.calibration_no < max(calibration.calibration_no)
        over (partition by calibration.run_id, original.calibration_no) as is_restated,
    calibration.split_no,
    calibration.environment,
    original.entry_no as original_entry_no,
    calibration.entry_no
from stored_calibrations as calibration
inner join stored_runs as run on calibration.run_id = run.run_id
inner join stored_calibrations as original
    on
        calibration.run_id = original.run_id
        and original.calibration_no = coalesce(calibration.restates, calibration.calibration_no);
