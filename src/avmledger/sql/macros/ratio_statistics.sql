-- One row per split, subgroup and statistic, with its interval at the profile's confidence, and
-- the one that its verdict uses.
create macro ratio_statistics(scope, trimmed) as table
    select
        run_id,
        regime,
        split_no,
        is_judged,
        subgroup_no,
        statistic,
        n as n_sales,
        varies,
        max(n / design_effect) as n_effective,
        max(mean_log_valuation) as mean_log_valuation,
        max(corr_price) as corr_price,
        max(corr_valuation) as corr_valuation,
        max(z) as z,
        max(finite_or_null(estimate)) as value,
        max(finite_or_null(wide_low)) filter (where not is_corrected) as ci_low,
        max(finite_or_null(wide_high)) filter (where not is_corrected) as ci_high,
        max(finite_or_null(wide_low)) filter (where is_corrected) as judged_low,
        max(finite_or_null(wide_high)) filter (where is_corrected) as judged_high
    from (
        select
            *,
            widened(estimate, low, -1, design_effect, shift) as wide_low,
            widened(estimate, high, 1, design_effect, shift) as wide_high
        from (
            select
                run_id,
                regime,
                split_no,
                is_judged,
                subgroup_no,
                kind,
                n,
                z,
                design_effect,
                mean_log_valuation,
                corr_price,
                corr_valuation,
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
                z * trend_error * coalesce(unnest([centre, mean_ratio, weighted]), 0) as shift,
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
            from ratio_margins(scope, trimmed)
        ) as stacked
        where not (kind = 'value_band' and statistic in ('prd', 'prb', 'mki', 'vei'))
    ) as bounded
    group by run_id, regime, split_no, is_judged, subgroup_no, statistic, n, varies;
