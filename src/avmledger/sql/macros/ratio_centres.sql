-- Each sale's ratio beside its group's median, within a scope as for `ratio_sales`. `trimmed`
-- first drops ratios over 3 interquartile ranges beyond their group's quartiles.
create macro ratio_centres(scope, trimmed) as table
-- One list a group keeps this a single chain of steps, which a query's filters can reach through.
    select
        *,
        valuation / price as ratio,
        (price + valuation / centre) / 2 as worth,
        -- Statistics that compare cheap with dear properties mislead within a value band.
        kind = 'all' or (kind <> 'value_band' and scope <> 'verdicts') as is_ranked
    from (
        select
            * exclude (inside),
            len(inside) as n,
            list_median(list_transform(inside, lambda s: s.valuation / s.price)) as centre,
            unnest(inside, recursive := true) -- noqa: AL03
        from (
            select
                run_id,
                regime,
                split_no,
                is_judged,
                subgroup_no,
                kind,
                list_filter(
                    sales,
                    lambda s: not trimmed
                    or s.valuation / s.price
                    between q[1] - 3 * (q[2] - q[1]) and q[2] + 3 * (q[2] - q[1])
                ) as inside
            from (
                select
                    run_id,
                    regime,
                    split_no,
                    is_judged,
                    subgroup_no,
                    kind,
                    list({ 'price': price, 'valuation': valuation }) as sales,
                    quantile_cont(valuation / price, [0.25, 0.75]) filter (where trimmed) as q
                from ratio_sales(scope)
                group by run_id, regime, split_no, is_judged, subgroup_no, kind
            ) as grouped
        ) as kept
    ) as spread_out;
