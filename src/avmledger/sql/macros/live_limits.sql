-- The alarm's settings from each recalibration to the next, as they were last restated.
create macro live_limits() as table
    select
        setting.run_id,
        calibration.original_no as calibration_no,
        setting.subgroup_no,
        setting.allowance,
        setting.alarm_limit
    from stored_alarm_limits as setting
    inner join live_calibrations as calibration
        on
            setting.run_id = calibration.run_id
            and setting.calibration_no = calibration.calibration_no
    where not calibration.is_restated;
