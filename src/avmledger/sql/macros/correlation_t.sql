-- The t statistic of a slope, from the correlation r of n pairs. It is 0 where there is none.
create macro correlation_t(r, n) as
coalesce(r, 0) * sqrt(greatest(n - 2, 0) / greatest(1 - r * r, 1e-12));
