-- `ratio_errors` with how far each statistic's interval reaches.
create macro ratio_margins(scope) as table
    select
        *,
        ts[1] as t,
        floor((n + 1 - z * sqrt(n)) / 2) as median_rank,
        joint_share * case when n < 30 then t else z end as cod_z,
        t * sqrt(var_ratio / n) as mean_margin,
        t * sqrt(greatest(0, var_weighted) / n) as weighted_margin,
        t / weighted * sqrt(
            greatest(0, var_ratio - 2 * prd * cov_weighted + prd * prd * var_weighted) / n
        ) as prd_margin,
        ts[2] * sqrt(greatest(0, var_ratio / pow(centre, 2) / var_worth - prb * prb) / (n - 2))
            as prb_margin
    from (
        select
            *,
            -- Each use of the macro is planned apart, and it is a long one.
            list_transform([n - 1, n - 2], lambda df: t_quantile(p, z, df)) as ts,
            sqrt(greatest(
                0, pow(deviation_se, 2) + pow(centre_se, 2) - 2 * skew * centre_se / sqrt(n)
            )) / (deviation_se + centre_se) as joint_share
        from ratio_errors(scope)
    ) as multiples;
