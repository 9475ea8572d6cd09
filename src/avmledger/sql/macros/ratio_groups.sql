-- One row per subgroup and version of it, with its `ratio_sales` in the order of price. The
-- versions are untrimmed and trimmed, or the same if there is nothing to trim. A group loses under
-- a fifth of its sales, so that a town that is wholly out of line is not trimmed away.
create macro ratio_groups(scope) as table
-- One sorted list a group is quick, and makes the later sums the same each time, to the last bit.
    select
        * exclude (sales),
        list_filter(sales, lambda s: version <> 'trimmed' or s.trim_no > last_trimmed) as inside
    from (
        select
            grouped.*,
            strata.stratum is not null as is_stratum,
            unnest(case
                when grouped.last_trimmed is null or (scope = 'whole' and not grouped.is_judged)
                    then ['same']
                when scope in ('verdicts', 'strata', 'claims') then ['trimmed']
                else ['untrimmed', 'trimmed']
            end) as version
        from (
            select
                tested.run_id,
                tested.regime,
                tested.split_no,
                tested.is_judged,
                member.subgroup_no,
                member.kind,
                list_sort(list({
                    'price': tested.price,
                    'valuation': tested.valuation,
                    'trim_no': coalesce(tested.trim_no, 1e9)::integer
                })) as sales,
                nth_smallest(
                    list_sort(list(tested.trim_no) filter (where tested.trim_no is not null)),
                    least(count(tested.trim_no), (count(*) - 1) // 5)
                ) as last_trimmed
            from ratio_sales(scope) as tested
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
                where kind <> 'segment' and scope not in ('whole', 'claims')
            ) as member on tested.run_id = member.run_id and tested.sale_no = member.sale_no
            where
                coalesce(member.only_regime, tested.regime) = tested.regime
                and (scope <> 'strata' or member.subgroup_no in (0, tested.stratum_no))
            group by all
        ) as grouped
        left join stored_strata as strata
            on grouped.run_id = strata.run_id and grouped.subgroup_no = strata.subgroup_no
    ) as versions;
