-- Each sale of `ratio_groups`, with its ratio beside its group's median.
create macro ratio_centres(scope) as table
    select
        *,
        valuation / price as ratio,
        (price + valuation / centre) / 2 as worth,
        -- Statistics that compare cheap with dear properties mislead within a value band.
        kind = 'all' or (kind <> 'value_band' and scope <> 'verdicts') as is_ranked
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
            unnest(inside, recursive := true) -- noqa: AL03
        from (
            -- Beside the unnest, these would be found again for every sale.
            select
                *,
                list_median(list_transform(inside, lambda s: s.valuation / s.price)) as centre,
                -- Tied prices get their mean rank by being taken both ways round.
                (lean(valuations) + lean(other_way)) / 2 / lean(prices) as mki
            from (
                select
                    *,
                    list_filter(
                        inside,
                        lambda s: kind <> 'value_band' and scope <> 'strata'
                        and (scope <> 'verdicts' or (kind = 'all' and regime = 'supplied'))
                    ) as ranked,
                    list_transform(ranked, lambda s: s.valuation) as valuations,
                    list_transform(ranked, lambda s: s.price) as prices,
                    list_transform(
                        list_sort(
                            list_transform(ranked, lambda s: { 'p': s.price, 'v': -s.valuation })
                        ),
                        lambda s: -s.v
                    ) as other_way
                from ratio_groups(scope)
            ) as listed
        ) as centres
    ) as spread_out;
