-- What the alarm's limits are multiplied by at a run's nth sale: a quarter more past 5,000, and
-- again at each doubling, so that the chances of a false alarm have a finite sum.
create macro alarm_growth(n) as
pow(1.25, greatest(0, ceil(log2((greatest(n, 1) - 0.5) / 5000))));
