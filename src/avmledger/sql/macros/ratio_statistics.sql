-- One row per split, subgroup and statistic, untrimmed and trimmed, each with its interval at the
-- profile's confidence. The rest is of the trimmed sales, for the verdict.
create macro ratio_statistics(scope) as table
    select
        run_id,
        regime,
        split_no,
        is_judged,
        subgroup_no,
        is_stratum,
        statistic,
        max(n) filter (where is_untrimmed) as n_untrimmed,
        max(figure) filter (where is_untrimmed) as untrimmed_value,
        max(wide_low) filter (where is_untrimmed and not is_corrected) as untrimmed_low,
        max(wide_high) filter (where is_untrimmed and not is_corrected) as untrimmed_high,
        max(n) filter (where is_trimmed) as n_sales,
        max(figure) filter (where is_trimmed) as value,
        max(wide_low) filter (where is_trimmed and not is_corrected) as ci_low,
        max(wide_high) filter (where is_trimmed and not is_corrected) as ci_high,
        max(wide_low) filter (where is_trimmed and is_corrected) as judged_low,
        max(wide_high) filter (where is_trimmed and is_corrected) as judged_high,
        bool_or(is_varied) filter (where is_trimmed) as varies,
        max(n / design_effect) filter (where is_trimmed) as n_effective,
        max(mean_log_valuation) filter (where is_trimmed) as mean_log_valuation,
        max(corr_price) filter (where is_trimmed) as corr_price,
        max(corr_valuation) filter (where is_trimmed) as corr_valuation,
        max(z) as z
    from (
        select
            *,
            version <> 'trimmed' as is_untrimmed,
            version <> 'untrimmed' as is_trimmed,
            finite_or_null(estimate) as figure,
            finite_or_null(widened(estimate, low, -1, design_effect, shift)) as wide_low,
            finite_or_null(widened(estimate, high, 1, design_effect, shift)) as wide_high
        from (
            select
                run_id,
                regime,
                split_no,
                is_judged,
                subgroup_no,
                kind,
                is_stratum,
                version,
                n,
                z,
                design_effect,
                mean_log_valuation,
                corr_price,
                corr_valuation,
                is_corrected,
                deviation > 1e-12 * centre as is_varied,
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
                    mki - t * mki_se,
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
                    mki + t * mki_se,
                    vei + z * vei_se
                ]) as high
            from ratio_margins(scope)
        ) as stacked
        where not (kind = 'value_band' and statistic in ('prd', 'prb', 'mki', 'vei'))
    ) as bounded
    group by run_id, regime, split_no, is_judged, subgroup_no, is_stratum, statistic;
