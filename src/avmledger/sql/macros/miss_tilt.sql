-- For a miss rate under the allowance, the t > 0 at which exp(t × (miss − allowance)) has mean 1,
-- by Newton's method.
create macro miss_tilt(rate, allowance) as
list_reduce( -- noqa: PRS
    list_resize([-ln(rate) / (1 - allowance)], 41, 0),
    lambda t, unused: t - (t + ln(rate + (1 - rate) * exp(-t)) - allowance * t)
    / (rate / (rate + (1 - rate) * exp(-t)) - allowance)
);
