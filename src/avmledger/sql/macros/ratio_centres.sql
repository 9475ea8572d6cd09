-- Each sale of `ratio_ginis`, with its ratio beside its group's median.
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
            mki,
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
            from ratio_ginis(scope)
        ) as centres
    ) as spread_out;
