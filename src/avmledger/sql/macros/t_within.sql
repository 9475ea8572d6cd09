-- The chance that Student's t with a whole number of degrees of freedom lies within ± tan(angle)
-- × sqrt(df). The series is finite.
create macro t_within(angle, df) as
(df % 2) * 2 * angle / pi() + sin(angle) / sqrt(pi()) * coalesce(
    list_sum(
        list_transform(
            range(df % 2, df - 1, 2),
            lambda i: pow(cos(angle), i) * exp(lgamma((i + 1) / 2) - lgamma(i / 2 + 1))
        )
    ),
    0
);
