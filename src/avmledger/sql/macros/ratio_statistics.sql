-- One row per split, subgroup and statistic, with its interval at the profile's confidence, and
-- the wider one that a subgroup's verdict uses (Bonferroni, over the median and COD of each).
create macro ratio_statistics(scope, trimmed) as table
    with moments as (
        select
            *,
            count(*) over (partition by run_id, regime, split_no) - 1 as n_subgroups
        from ratio_moments(scope, trimmed)
    ),

    tails as (
        select
            moments.*,
            unnest([false, true]) as is_corrected,
            1 - (1 - setting.confidence) / 2
            / unnest([1, case when moments.kind = 'all' then 1 else 2 * moments.n_subgroups end])
                as p
        from moments
        inner join stored_ratio_settings as setting on moments.run_id = setting.run_id
    ),

    errors as (
        select
            *,
            normal_quantile(p) as z,
            mean_ratio / weighted as prd,
            cov_ratio_worth / var_worth / centre as prb,
            -- The variance of valuation − weighted × price, in units of the mean price.
            (var_valuation - 2 * weighted * cov_valuation_price + weighted * weighted * var_price)
            / pow(mean_price, 2) as var_weighted,
            (cov_ratio_valuation - weighted * cov_ratio_price) / mean_price as cov_weighted,
            -- Bonett and Seier (2006): standard errors of the log deviation and the log median.
            (mean_ratio - centre) / deviation as skew,
            sqrt(greatest(0, (var_ratio + pow(mean_ratio - centre, 2)) / pow(deviation, 2) - 1) / n)
                as deviation_se,
            ln(
                nth_smallest(sorted, n + 1 - ceil(n / 2 - sqrt(n)))
                / nth_smallest(sorted, ceil(n / 2 - sqrt(n)))
            ) / 4 as centre_se
        from tails
    ),

    multiples as (
        select
            *,
            t_quantile(p, z, n - 1) as t,
            t_quantile(p, z, n - 2) as slope_t,
            sqrt(greatest(
                0, pow(deviation_se, 2) + pow(centre_se, 2) - 2 * skew * centre_se / sqrt(n)
            )) / (deviation_se + centre_se) as joint_share
        from errors
    ),

    margins as (
        select
            *,
            floor((n + 1 - z * sqrt(n)) / 2) as median_rank,
            joint_share * case when n < 30 then t else z end as cod_z,
            t * sqrt(var_ratio / n) as mean_margin,
            t * sqrt(greatest(0, var_weighted) / n) as weighted_margin,
            t / weighted * sqrt(
                greatest(0, var_ratio - 2 * prd * cov_weighted + prd * prd * var_weighted) / n
            ) as prd_margin,
            slope_t
            * sqrt(greatest(0, var_ratio / pow(centre, 2) / var_worth - prb * prb) / (n - 2))
                as prb_margin
        from multiples
    ),

    stacked as (
        select
            run_id,
            regime,
            split_no,
            subgroup_no,
            kind,
            n,
            is_corrected,
            deviation > 1e-12 * centre as varies,
            unnest([
                'median_ratio', 'mean_ratio', 'weighted_mean_ratio', 'cod', 'prd', 'prb', 'mki',
                'vei', 'near_median'
            ]) as statistic,
            unnest([
                centre, mean_ratio, weighted, 100 * deviation / centre, prd, prb, mki, vei,
                near_median
            ]) as estimate,
            unnest([
                nth_smallest(sorted, median_rank),
                mean_ratio - mean_margin,
                weighted - weighted_margin,
                100 * deviation * n / (n - 1) * exp(-cod_z * deviation_se)
                / nth_smallest(sorted, n + 1 - round((n + 1 - cod_z * sqrt(n)) / 2)),
                prd - prd_margin,
                prb - prb_margin,
                null,
                vei - z * vei_se
            ]) as low,
            unnest([
                nth_smallest(sorted, n + 1 - median_rank),
                mean_ratio + mean_margin,
                weighted + weighted_margin,
                100 * deviation * n / (n - 1) * exp(cod_z * deviation_se)
                / nth_smallest(sorted, round((n + 1 - cod_z * sqrt(n)) / 2)),
                prd + prd_margin,
                prb + prb_margin,
                null,
                vei + z * vei_se
            ]) as high
        from margins
    )

    select
        run_id,
        regime,
        split_no,
        subgroup_no,
        statistic,
        n as n_sales,
        varies,
        max(finite_or_null(estimate)) as value,
        max(finite_or_null(low)) filter (where not is_corrected) as ci_low,
        max(finite_or_null(high)) filter (where not is_corrected) as ci_high,
        max(finite_or_null(low)) filter (where is_corrected) as judged_low,
        max(finite_or_null(high)) filter (where is_corrected) as judged_high
    from stacked
    where not (kind = 'value_band' and statistic in ('prd', 'prb', 'mki', 'vei'))
    group by run_id, regime, split_no, subgroup_no, statistic, n, varies;
