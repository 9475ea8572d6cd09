-- How far from its mean the number of misses can be. Past this lies less than 1e-10 of the law.
create macro miss_reach(n, rate, dispersion) as
25 + 25 * sqrt(n * rate * (1 - rate) * (1 + n * dispersion));
