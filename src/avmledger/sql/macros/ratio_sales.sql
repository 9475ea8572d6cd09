-- The sales of the ratio study, once for each subgroup. A narrower `scope` spares work:
--   all         every split and subgroup, and a fitted run's held-out sales together
--   split       only `judged_sales`, which verdicts come from
--   verdicts    those, and only the statistics that get a verdict
--   whole       those, without subgroups
--   unadjusted  prices before a time adjustment, without subgroups
-- The ratio macros nest their steps, as DuckDB 1.4.0 cannot read a stored macro that has a `with`.
create macro ratio_sales(scope) as table
    select
        tested.run_id,
        tested.regime,
        tested.split_no,
        tested.is_judged,
        member.subgroup_no,
        member.kind,
        tested.price,
        tested.valuation
    from (
        select
            run_id,
            regime,
            split_no,
            true as is_judged,
            sale_no,
            price,
            valuation
        from judged_sales
        where scope <> 'unadjusted'
        union all
        select
            run_id,
            regime,
            split_no,
            false as is_judged,
            sale_no,
            price,
            valuation
        from stored_intervals
        inner join stored_splits using (run_id, split_no)
        where (scope = 'all' and regime <> 'supplied') or (scope = 'unadjusted' and regime = scope)
    ) as tested
    inner join ( -- noqa: ST05
        select
            run_id,
            sale_no,
            0 as subgroup_no,
            'all' as kind,
            null as only_regime
        from stored_runs
        inner join stored_sales using (dataset_id)
        union all
        select
            run_id,
            sale_no,
            subgroup_no,
            kind,
            only_regime
        from subgroup_members
        where kind <> 'segment' and scope not in ('whole', 'unadjusted')
    ) as member on tested.run_id = member.run_id and tested.sale_no = member.sale_no
    where tested.valuation > 0 and coalesce(member.only_regime, tested.regime) = tested.regime;
