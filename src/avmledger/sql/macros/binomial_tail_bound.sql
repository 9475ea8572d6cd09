-- At least the chance of k or more in n, and close to it far out in the tail, where the terms fall
-- faster than a geometric series.
create macro binomial_tail_bound(k, n, rate) as
case
    when k <= n * rate then 1
    when rate <= 0 then 0
    else
        exp(k * ln(rate) + (n - k) * ln(1 - rate) - log_beta(k + 1, n - k + 1)) / (n + 1)
        * (k + 1) * (1 - rate) / (k + 1 - (n + 1) * rate)
end;
