-- How many times the sales it takes for an interval to lie within the range widened by `margin`
-- or, if the estimate is outside the range, for one `stricter` times as long to clear it.
create macro growth_to_settle(estimate, ci_low, ci_high, range_low, range_high, margin, stricter) as
pow(
    case
        when estimate < range_low - 1e-12
            then stricter * (ci_high - estimate) / (range_low - estimate)
        when estimate > range_high + 1e-12
            then stricter * (estimate - ci_low) / (estimate - range_high)
        else greatest(
            (estimate - ci_low) / (estimate - range_low + margin),
            (ci_high - estimate) / (range_high + margin - estimate)
        )
    end,
    2
);
