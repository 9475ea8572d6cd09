-- One row per split, subgroup and version: the sums that the ratio statistics are made of.
create macro ratio_moments(scope) as table
    select
        run_id,
        regime,
        split_no,
        is_judged,
        subgroup_no,
        kind,
        is_stratum,
        version,
        count(*) as n,
        centre,
        list_sort(list(ratio)) as sorted,
        avg(ratio) as mean_ratio,
        var_samp(ratio) as var_ratio,
        avg(abs(ratio - centre)) as deviation,
        avg((abs(ratio / centre - 1) <= 0.02 + 1e-12)::double) as near_median,
        sum(valuation) / sum(price) as weighted,
        avg(price) as mean_price,
        avg(ln(valuation)) as mean_log_valuation,
        var_samp(price) as var_price,
        var_samp(valuation) as var_valuation,
        covar_samp(valuation, price) as cov_valuation_price,
        covar_samp(ratio, valuation) as cov_ratio_valuation,
        covar_samp(ratio, price) as cov_ratio_price,
        var_samp(log2(worth)) as var_worth,
        covar_samp(ratio, log2(worth)) as cov_ratio_worth,
        finite_or_null(corr(ln(ratio), ln(price))) as corr_price,
        finite_or_null(corr(ln(ratio), ln(valuation))) as corr_valuation,
        -- The second key keeps ties from depending on row order.
        list(ratio order by worth, ratio) filter (where is_outer) as by_worth,
        case when n > 500 then 10 when n > 50 then 4 when n >= 20 then 2 end as n_parts
    from ratio_centres(scope)
    group by run_id, regime, split_no, is_judged, subgroup_no, kind, is_stratum, version, centre;
