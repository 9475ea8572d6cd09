-- The standard normal quantile for p of at least a half, by Newton's method on the series for
-- the distribution function. The start is within 0.003, so four steps reach full precision.
create macro normal_quantile(p) as
list_reduce(
    list_resize(
        [
            sqrt(-2 * ln(1 - p)) - (2.30753 + 0.27061 * sqrt(-2 * ln(1 - p)))
            / (1 + 0.99229 * sqrt(-2 * ln(1 - p)) - 0.08962 * ln(1 - p))
        ], 5, 0
    ),
    lambda z, unused: z + (p - 0.5) * sqrt(2 * pi()) * exp(z * z / 2) - list_sum(
        list_transform(
            range(100),
            lambda i: pow(z, 2 * i + 1) * exp(i * ln(2) + lgamma(i + 1) - lgamma(2 * i + 2))
        )
    )
);
