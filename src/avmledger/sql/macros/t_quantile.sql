-- Student's t quantile for p of at least a half, given z, the normal quantile for p. Large
-- samples take Fisher's expansion. Small ones take Newton's method, which closes in from below.
create macro t_quantile(p, z, df) as
case
    when df >= 200
        then
            z + (pow(z, 3) + z) / (4 * df)
            + (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96 * pow(df, 2))
            + (3 * pow(z, 7) + 19 * pow(z, 5) + 17 * pow(z, 3) - 15 * z) / (384 * pow(df, 3))
            + (79 * pow(z, 9) + 776 * pow(z, 7) + 1482 * pow(z, 5) - 1920 * pow(z, 3) - 945 * z)
            / (92160 * pow(df, 4))
    when df >= 1
        then sqrt(df) * tan(list_reduce(
            list_resize([atan(z / sqrt(df))], 14, 0),
            lambda angle, unused: angle - (t_within(angle, df) - (2 * p - 1))
            * exp(log_beta(0.5, df / 2)) / (2 * pow(cos(angle), df - 1))
        ))
end;
