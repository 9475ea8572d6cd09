-- Each sale of `ratio_groups`, with its ratio beside its group's median.
create macro ratio_centres(scope) as table
    select
        *,
        valuation / price as ratio,
        worth_of(price, valuation, centre) as worth,
        is_ranked and not coalesce(worth > middle[1] and worth < middle[2], false) as is_outer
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
            centre,
            is_ranked,
            middle,
            unnest(inside, recursive := true) -- noqa: AL03
        from (
            -- Beside the unnest, this would be found again for every sale.
            select
                *,
                -- VEI compares the outer tenths of a large group, so the rest need no sorting.
                case
                    when is_ranked and len(inside) > 500
                        then list_aggregate(
                            list_transform(
                                inside, lambda s: worth_of(s.price, s.valuation, centre)
                            ),
                            'quantile_disc',
                            [0.11, 0.89]
                        )
                end as middle
            from (
                select
                    *,
                    list_median(list_transform(inside, lambda s: s.valuation / s.price)) as centre,
                    -- Comparing cheap with dear properties misleads within a value band.
                    kind <> 'value_band' and scope <> 'strata'
                    and (kind = 'all' or scope <> 'verdicts') as is_ranked
                from ratio_groups(scope)
            ) as grouped
        ) as centres
    ) as spread_out;
