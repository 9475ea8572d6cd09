-- Each sale of `ratio_groups`, with its ratio beside its group's median.
create macro ratio_centres(scope, trimmed) as table
    select
        *,
        valuation / price as ratio,
        (price + valuation / centre) / 2 as worth,
        -- Statistics that compare cheap with dear properties mislead within a value band.
        kind = 'all' or (kind <> 'value_band' and scope <> 'verdicts') as is_ranked,
        is_ranked and (scope <> 'verdicts' or regime = 'supplied') as has_mki
    from (
        select
            * exclude (inside),
            unnest(inside, recursive := true) -- noqa: AL03
        from (
            -- Beside the unnest, the median would be found again for every sale.
            select
                *,
                len(inside) as n,
                list_median(list_transform(inside, lambda s: s.valuation / s.price)) as centre
            from ratio_groups(scope, trimmed)
        ) as centres
    ) as spread_out;
