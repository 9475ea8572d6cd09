-- `ratio_moments` with their standard errors, twice: at the profile's confidence, and at the one
-- that a subgroup's verdict uses (Bonferroni, over the statistics judged in each).
create macro ratio_errors(scope) as table
    select
        *,
        normal_quantile(p) as z,
        mean_ratio / weighted as prd,
        cov_ratio_worth / var_worth / centre as prb,
        100 * (list_median(dearest) - list_median(cheapest)) / centre as vei,
        100 * sqrt(median_variance(dearest) + median_variance(cheapest)) / centre as vei_se,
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
    from (
        select
            moments.*,
            gini.mki,
            gini.mki_se,
            list_slice(by_worth, 1, (n - 1) // n_parts + 1) as cheapest,
            list_slice(by_worth, (n_parts - 1) * (n - 1) // n_parts + 1 - n, -1) as dearest,
            coalesce(effect.error_effect, 1) as design_effect,
            -- A time adjustment moves every price, so its error is in every level.
            case when moments.regime <> 'unadjusted' then coalesce(run.trend_error, 0) else 0 end
                as trend_error,
            unnest([false, true]) as is_corrected,
            1 - (1 - setting.confidence) / 2
            / unnest([1, case when moments.kind = 'all' then 1 else moments.n_tests end]) as p
        from (
            select
                *,
                sum(case
                    when kind = 'all' or version = 'untrimmed' then 0
                    when kind in ('column', 'joined') then 3
                    else 2
                end) over (partition by run_id, regime, split_no) as n_tests
            from ratio_moments(scope)
        ) as moments
        inner join stored_runs as run on moments.run_id = run.run_id
        inner join stored_ratio_settings as setting on moments.run_id = setting.run_id
        left join ratio_mkis(scope) as gini
            on
                moments.run_id = gini.run_id
                and moments.regime = gini.regime
                and moments.split_no is not distinct from gini.split_no
                and moments.subgroup_no = gini.subgroup_no
                and (moments.version = 'trimmed') = gini.is_trimmed
        left join stored_design_effects as effect
            on
                moments.run_id = effect.run_id
                and moments.regime = effect.regime
                and moments.subgroup_no = effect.subgroup_no
                and moments.is_judged
    ) as tails;
