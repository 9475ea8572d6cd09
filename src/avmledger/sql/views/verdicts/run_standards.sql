-- One row per run: the tolerances that its verdicts use. A run in format 1 has the defaults for
-- those that it did not record.
create view run_standards as
select
    run.run_id,
    run.false_alarm_rate,
    run.fails_above,
    run.holds_up_to,
    run.max_relative_width,
    run.max_faulty_share,
    run.max_window_months,
    setting.min_sales,
    coalesce(run.share_margin, 0.05) as share_margin,
    coalesce(run.range_margin, 0.25) as range_margin,
    coalesce(run.max_tail_share, 0.8) as max_tail_share,
    coalesce(run.max_wide_share, 0.2) as max_wide_share,
    coalesce(run.max_score_ratio, 1.15) as max_score_ratio,
    coalesce(run.min_hit_rate, 0.8) as min_hit_rate,
    coalesce(run.max_hit_rate_gap, 0.2) as max_hit_rate_gap,
    coalesce(run.min_ppe10, 0.5) as min_ppe10,
    coalesce(run.max_right_tail, 0.15) as max_right_tail,
    coalesce(run.max_median_error, 0.05) as max_median_error,
    coalesce(run.max_copy_ratio, 3) as max_copy_ratio,
    coalesce(run.max_near_share, 0.5) as max_near_share,
    coalesce(run.max_close_share, 0.5) as max_close_share,
    coalesce(run.max_market_movement, 0.05) as max_market_movement,
    coalesce(run.max_score_gap, 0.03) as max_score_gap,
    coalesce(run.max_fsd_ratio, 1.2) as max_fsd_ratio,
    coalesce(run.max_fairness_gap, 0.05) as max_fairness_gap,
    run.level,
    run.model = 'supplied' as is_supplied,
    run.is_time_adjusted,
    coalesce(run.trend_error, 0) as trend_error
from stored_runs as run
inner join stored_ratio_settings as setting on run.run_id = setting.run_id;
