-- Whether an interval was recorded on an earlier day than both its sale and that sale's price.
-- Format 1 took sales dated in the future, which show nothing. A day is left for time zones.
create macro is_sealed_before(sealed_at, sold_on, settled_at) as
sealed_at::date < sold_on and sealed_at::date < settled_at::date
and sold_on <= settled_at::date + 1;
