-- One row per split and subgroup, within a scope as for `ratio_sales`, with a list of its sales.
-- `trimmed` drops ratios over 3 interquartile ranges beyond the group's quartiles.
create macro ratio_groups(scope, trimmed) as table
-- One list a group keeps the study a single chain of steps, which a filter can reach through.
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
            or s.valuation / s.price between q[1] - 3 * (q[2] - q[1]) and q[2] + 3 * (q[2] - q[1])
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
    ) as grouped;
