-- One row per version of a group in `ratio_groups`: its MKI, and the jackknife's standard error.
-- A Gini coefficient in the order of price is the sum, over pairs, of the dearer one's amount less
-- the cheaper one's, over the total. Leaving a sale out takes away its own pairs. Ties cancel.
create macro ratio_mki(scope) as table
    select
        run_id,
        regime,
        split_no,
        subgroup_no,
        version,
        -- Rounding hides the order in which the cores happened to add.
        round(any_value(value_gaps / value_sum / (price_gaps / price_sum)), 11) as mki,
        round(sqrt((count(*) - 1) * var_pop(finite_or_null(
            (value_gaps - own_value_gaps) / (value_sum - valuation)
            / ((price_gaps - own_price_gaps) / (price_sum - price))
        ))), 9) as mki_se
    from (
        select
            *,
            sum(valuation) over by_group as value_sum,
            sum(price) over by_group as price_sum,
            sum(valuation * net_rank) over by_group as value_gaps,
            sum(price * net_rank) over by_group as price_gaps
        from (
            select
                *,
                count(*) over up_to - count(*) over from_on as net_rank,
                valuation * net_rank + sum(valuation) over from_on - sum(valuation) over up_to
                    as own_value_gaps,
                price * net_rank + sum(price) over from_on - sum(price) over up_to as own_price_gaps
            from ratio_groups(scope)
            where
                kind <> 'value_band' and scope <> 'strata'
                and (scope <> 'verdicts' or (regime = 'supplied' and kind = 'all'))
            window
                up_to as (
                    partition by run_id, regime, split_no, subgroup_no, version order by price
                ),
                from_on as (
                    partition by run_id, regime, split_no, subgroup_no, version order by price
                    range between current row and unbounded following
                )
        ) as ranked
        window by_group as (partition by run_id, regime, split_no, subgroup_no, version)
    ) as summed
    group by run_id, regime, split_no, subgroup_no, version;
