-- Each sale's ratio beside its group's median. `trimmed` first drops ratios over 3 interquartile
-- ranges beyond their group's quartiles. A narrower `scope` spares work:
--   all         every split and subgroup
--   split       the split that verdicts come from
--   verdicts    that split, and only the statistics that get a verdict
--   whole       that split, without subgroups
--   unadjusted  prices before a time adjustment, without subgroups
create macro ratio_centres(scope, trimmed) as table
-- One list a group keeps this a single chain of steps, which a query's filters can reach through.
    with grouped as (
        select
            placed.run_id,
            placed.regime,
            placed.split_no,
            placed.subgroup_no,
            placed.kind,
            list({ 'price': placed.price, 'valuation': placed.valuation }) as sales,
            quantile_cont(placed.valuation / placed.price, [0.25, 0.75]) filter (where trimmed) as q
        from subgroup_sales as placed
        inner join stored_ratio_settings as setting on placed.run_id = setting.run_id
        where
            placed.valuation > 0
            and (scope in ('all', 'unadjusted') or placed.split_no = setting.split_no)
            and (scope <> 'unadjusted' or placed.regime = 'unadjusted')
            and (scope not in ('whole', 'unadjusted') or placed.subgroup_no = 0)
        group by placed.run_id, placed.regime, placed.split_no, placed.subgroup_no, placed.kind
    ),

    kept as (
        select
            run_id,
            regime,
            split_no,
            subgroup_no,
            kind,
            list_filter(
                sales,
                lambda s: not trimmed
                or s.valuation / s.price
                between q[1] - 3 * (q[2] - q[1]) and q[2] + 3 * (q[2] - q[1])
            ) as inside
        from grouped
    ),

    centres as (
        select
            * exclude (inside),
            len(inside) as n,
            list_median(list_transform(inside, lambda s: s.valuation / s.price)) as centre,
            inside
        from kept
    ),

    spread_out as (
        select
            * exclude (inside),
            unnest(inside, recursive := true) -- noqa: AL03
        from centres
    )

    select
        *,
        valuation / price as ratio,
        (price + valuation / centre) / 2 as worth
    from spread_out;
