-- The jackknife's standard error of MKI, for the whole and the named groups of `ratio_groups`. A
-- Gini coefficient in the order of price is the sum, over pairs, of the dearer one's amount less
-- the cheaper one's, over the total. Leaving a sale out takes away its own pairs.
create macro mki_errors(scope) as table
    select
        run_id,
        regime,
        split_no,
        subgroup_no,
        version,
        -- Rounding hides the order in which the cores happened to add.
        round(sqrt((count(*) - 1) * var_pop(finite_or_null(
            (value_gaps - value_sum + 2 * values_so_far - valuation * (2 * place - n))
            / (price_gaps - price_sum + 2 * prices_so_far - price * (2 * place - n))
            * (price_sum - price) / (value_sum - valuation)
        ))), 9) as mki_se
    from (
        select
            *,
            sum(valuation) over by_price as values_so_far,
            sum(price) over by_price as prices_so_far
        from (
            select
                run_id,
                regime,
                split_no,
                subgroup_no,
                version,
                n,
                value_sum,
                price_sum,
                value_gaps,
                price_gaps,
                unnest(valuations) as valuation,
                unnest(prices) as price,
                unnest(range(1, n + 1)) as place
            from (
                select
                    run_id,
                    regime,
                    split_no,
                    subgroup_no,
                    version,
                    len(inside) as n,
                    list_transform(inside, lambda s: s.valuation) as valuations,
                    list_transform(inside, lambda s: s.price) as prices,
                    list_sum(valuations) as value_sum,
                    list_sum(prices) as price_sum,
                    lean(valuations) * value_sum as value_gaps,
                    lean(prices) * price_sum as price_gaps
                from ratio_groups(case when scope = 'verdicts' then 'claims' else scope end)
                where
                    kind in ('all', 'column', 'joined')
                    and scope <> 'strata'
                    and (scope <> 'verdicts' or regime = 'supplied')
                    and (scope <> 'whole' or is_judged)
            ) as summed
        ) as spread_out
        window by_price as (
            partition by run_id, regime, split_no, subgroup_no, version
            order by place rows unbounded preceding
        )
    ) as cumulated
    group by run_id, regime, split_no, subgroup_no, version;
