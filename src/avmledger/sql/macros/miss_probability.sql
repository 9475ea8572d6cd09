-- The chance of exactly j misses in n sales, when the true miss rate is beta-distributed with
-- mean `rate` and a + b = 1 / dispersion. With no dispersion it is the binomial.
create macro miss_probability(j, n, rate, dispersion) as
exp(
    -ln(n + 1) - log_beta(j + 1, n - j + 1)
    + case
        when dispersion = 0 then j * ln(rate) + (n - j) * ln(1 - rate)
        else
            log_beta(j + rate / dispersion, n - j + (1 - rate) / dispersion)
            - log_beta(rate / dispersion, (1 - rate) / dispersion)
    end
);
