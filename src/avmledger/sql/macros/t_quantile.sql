-- Student's t quantile for p of at least a half, given z, the normal quantile for p. The
-- expansion is enough for large samples, and starts Newton's method off for small ones.
create macro t_quantile(p, z, df) as
case
    when df >= 200 then t_expansion(z, df)
    when df >= 1
        then sqrt(df) * tan(list_reduce( -- noqa: LT01
            list_resize(
                [atan(t_expansion(z, df) / sqrt(df))], (2 + 60 // (df + 9))::bigint, 0
            ), -- noqa: PRS
            lambda angle, unused: angle - (t_within(angle, df) - (2 * p - 1))
            * exp(log_beta(0.5, df / 2)) / (2 * pow(cos(angle), df - 1))
        ))
end;
