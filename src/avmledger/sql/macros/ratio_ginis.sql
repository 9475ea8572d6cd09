-- `ratio_groups` with each one's median ratio and MKI: the Gini coefficient of the valuations over
-- that of the prices, both in the order of price.
create macro ratio_ginis(scope) as table
    select
        *,
        list_median(list_transform(inside, lambda s: s.valuation / s.price)) as centre,
        -- Tied prices get their mean rank by being taken both ways round.
        (lean(valuations) + lean(other_way)) / 2 / lean(prices) as mki
    from (
        select
            *,
            list_transform(ranked, lambda s: s.valuation) as valuations,
            list_transform(ranked, lambda s: s.price) as prices,
            list_transform(
                list_sort(list_transform(ranked, lambda s: { 'p': s.price, 'v': -s.valuation })),
                lambda s: -s.v
            ) as other_way
        from (
            select
                *,
                -- Statistics that compare cheap with dear properties mislead within a value band.
                kind <> 'value_band' and scope <> 'strata'
                and (kind = 'all' or scope <> 'verdicts') as is_ranked,
                case
                    when is_ranked and (scope <> 'verdicts' or regime = 'supplied') then inside
                end as ranked
            from ratio_groups(scope)
        ) as chosen
    ) as listed;
