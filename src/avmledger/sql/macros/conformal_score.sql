-- How far a price lies outside the uncalibrated range, in spreads.
create macro conformal_score(price, base_low, base_high, spread, is_log_scale) as
greatest(
    on_scale(base_low, is_log_scale) - on_scale(price, is_log_scale),
    on_scale(price, is_log_scale) - on_scale(base_high, is_log_scale)
) / spread;
