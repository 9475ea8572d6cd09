-- MKI for each of `ratio_groups`: the Gini coefficient of the valuations over that of the prices,
-- both in the order of price. The whole and the named groups have the jackknife's standard error.
-- Such a coefficient is the sum, over pairs, of the dearer one's amount less the cheaper one's,
-- over the total. Leaving a sale out takes away its own pairs.
create macro ratio_mkis(scope) as table
    select
        run_id,
        regime,
        split_no,
        subgroup_no,
        is_trimmed,
        any_value(mki) as mki,
        -- Rounding hides the order in which the cores happened to add.
        round(sqrt(nullif(count(*) - 1, 0) * var_pop(
            (value_gaps + 2 * values_so_far) / (price_gaps + 2 * prices_so_far) * totals_ratio
        )), 9) as mki_se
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
                is_trimmed,
                mki,
                place,
                valuation,
                price,
                (value_lean - 1) * value_sum - valuation * (2 * place - n) as value_gaps,
                (price_lean - 1) * price_sum - price * (2 * place - n) as price_gaps,
                (price_sum - price) / (value_sum - valuation) as totals_ratio
            from (
                select
                    *,
                    unnest(list_slice(valuations, 1, n_left_out)) as valuation,
                    unnest(list_slice(prices, 1, n_left_out)) as price,
                    unnest(range(1, n_left_out + 1)) as place
                from (
                    select
                        run_id,
                        regime,
                        split_no,
                        subgroup_no,
                        version = 'trimmed' as is_trimmed,
                        len(inside) as n,
                        -- Without two different prices there is no MKI, but only rounding.
                        case
                            when
                                kind in ('all', 'column', 'joined')
                                and inside[1].price < inside[-2].price
                                and inside[2].price < inside[-1].price
                                then n
                            else 1
                        end as n_left_out,
                        list_transform(inside, lambda s: s.valuation) as valuations,
                        list_transform(inside, lambda s: s.price) as prices,
                        list_sum(valuations) as value_sum,
                        list_sum(prices) as price_sum,
                        lean(valuations) as value_lean,
                        lean(prices) as price_lean,
                        -- Tied prices get their mean rank by being taken both ways round.
                        (value_lean + lean(list_transform(
                            list_sort(list_transform(
                                inside, lambda s: { 'p': s.price, 'v': -s.valuation }
                            )),
                            lambda s: -s.v
                        ))) / 2 / case when prices[1] < prices[-1] then price_lean end as mki
                    from ratio_groups(case when scope = 'verdicts' then 'claims' else scope end)
                    where
                        kind <> 'value_band'
                        and scope <> 'strata'
                        and (scope <> 'verdicts' or regime = 'supplied')
                ) as summed
            ) as spread_out
        ) as left_out
        window by_price as (
            partition by run_id, regime, split_no, subgroup_no, is_trimmed
            order by place rows unbounded preceding
        )
    ) as cumulated
    group by run_id, regime, split_no, subgroup_no, is_trimmed;
