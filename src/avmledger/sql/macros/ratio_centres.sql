-- Each sale of `ratio_groups`, with its group's median.
create macro ratio_centres(scope) as table
    select
        *,
        valuation / price as ratio,
        (price + valuation / centre) / 2 as worth,
        -- Statistics that compare cheap with dear properties mislead within a value band.
        kind = 'all' or (kind <> 'value_band' and scope <> 'verdicts') as is_ranked
    from (
        select
            * exclude (sales),
            unnest(sales, recursive := true) -- noqa: AL03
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
                median(valuation / price) as centre,
                -- One sorted list makes the later sums the same each time, to the last bit.
                list_sort(list({ 'price': price, 'valuation': valuation })) as sales
            from ratio_groups(scope)
            group by run_id, regime, split_no, is_judged, subgroup_no, kind, is_stratum, version
        ) as centres
    ) as spread_out;
