-- The chance that Student's t with a whole number of degrees of freedom lies within ± tan(angle)
-- × sqrt(df). The series is finite.
create macro t_within(angle, df) as
(df % 2) * 2 * angle / pi() + sin(angle) / sqrt(pi()) * coalesce(
    list_sum(
        list_transform(
            -- The angle travels in the list: DuckDB 1.4.0 hides a caller's lambda from this one.
            list_zip(range(df % 2, df - 1, 2), list_resize([cos(angle)], df // 2, cos(angle))),
            lambda term: pow(term[2], term[1])
            * exp(lgamma((term[1] + 1) / 2) - lgamma(term[1] / 2 + 1))
        )
    ),
    0
);
