-- One row per split and subgroup: the sums that the ratio statistics are made of. Those that
-- compare cheap with dear properties are left out of value bands, where they mislead.
create macro ratio_moments(scope, trimmed) as table
    with centred as materialized (
        select * from ratio_centres(scope, trimmed)
    ),

    moments as (
        select
            run_id,
            regime,
            split_no,
            subgroup_no,
            kind,
            n,
            centre,
            list_sort(list(ratio)) as sorted,
            avg(ratio) as mean_ratio,
            var_samp(ratio) as var_ratio,
            avg(abs(ratio - centre)) as deviation,
            avg((abs(ratio / centre - 1) <= 0.02 + 1e-12)::double) as near_median,
            sum(valuation) / sum(price) as weighted,
            avg(price) as mean_price,
            var_samp(price) as var_price,
            var_samp(valuation) as var_valuation,
            covar_samp(valuation, price) as cov_valuation_price,
            covar_samp(ratio, valuation) as cov_ratio_valuation,
            covar_samp(ratio, price) as cov_ratio_price,
            var_samp(log2(worth)) as var_worth,
            covar_samp(ratio, log2(worth)) as cov_ratio_worth
        from centred
        group by run_id, regime, split_no, subgroup_no, kind, n, centre
    ),

    spanning as not materialized (
        select * from centred
        where kind = 'all' or (kind <> 'value_band' and scope <> 'verdicts')
    ),

    by_price as (
        select
            run_id,
            regime,
            split_no,
            subgroup_no,
            price * count(*) as price_sum,
            sum(valuation) as valuation_sum,
            -- Twice the mean rank of the sales at this price, less n + 1.
            2 * sum(count(*))
                over (
                    partition by run_id, regime, split_no, subgroup_no order by price
                )
            - count(*) - n as lean
        from spanning
        group by run_id, regime, split_no, subgroup_no, n, price
    ),

    concentration as (
        select
            run_id,
            regime,
            split_no,
            subgroup_no,
            sum(lean::double * valuation_sum) / sum(valuation_sum)
            / (sum(lean::double * price_sum) / sum(price_sum)) as mki
        from by_price
        group by run_id, regime, split_no, subgroup_no
    ),

    by_worth as (
        select
            run_id,
            regime,
            split_no,
            subgroup_no,
            n,
            case when n > 500 then 10 when n > 50 then 4 when n >= 20 then 2 end as n_parts,
            -- The second key keeps ties from depending on row order.
            list(ratio order by worth, ratio) as ratios
        from spanning
        group by run_id, regime, split_no, subgroup_no, n
    ),

    ends as (
        select
            run_id,
            regime,
            split_no,
            subgroup_no,
            list_slice(ratios, 1, (n - 1) // n_parts + 1) as cheapest,
            list_slice(ratios, (n_parts - 1) * (n - 1) // n_parts + 2, n) as dearest
        from by_worth
    )

    select
        moments.*,
        concentration.mki,
        100 * (list_median(ends.dearest) - list_median(ends.cheapest)) / moments.centre as vei,
        100 * sqrt(median_variance(ends.dearest) + median_variance(ends.cheapest)) / moments.centre
            as vei_se
    from moments
    left join concentration using (run_id, regime, split_no, subgroup_no)
    left join ends using (run_id, regime, split_no, subgroup_no);
