-- `ratio_sales`, once for each subgroup and version of it: untrimmed and trimmed, or the same if it
-- has nothing to trim. A group loses under a fifth of its sales, since more are no oddities: a town
-- that is wholly out of line must not be trimmed away.
create macro ratio_groups(scope) as table
    select
        run_id,
        regime,
        split_no,
        is_judged,
        subgroup_no,
        kind,
        is_stratum,
        price,
        valuation,
        unnest(case
            when scope = 'unadjusted' or (first_trimmed < first_kept) is not true then ['same']
            when scope in ('verdicts', 'strata') and trim_no < first_kept then []
            when scope in ('verdicts', 'strata') then ['trimmed']
            when trim_no < first_kept then ['untrimmed']
            else ['untrimmed', 'trimmed']
        end) as version
    from (
        select
            tested.*,
            member.subgroup_no,
            member.kind,
            coalesce(member.subgroup_no = tested.stratum_no, false) as is_stratum,
            min(tested.trim_no) over by_group as first_trimmed,
            quantile_disc(coalesce(tested.trim_no, 1e9::integer), 0.2) over by_group as first_kept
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
            where kind <> 'segment' and scope not in ('whole', 'unadjusted')
        ) as member on tested.run_id = member.run_id and tested.sale_no = member.sale_no
        where
            coalesce(member.only_regime, tested.regime) = tested.regime
            and (scope <> 'strata' or member.subgroup_no in (0, tested.stratum_no))
        window by_group as (
            partition by tested.run_id, tested.regime, tested.split_no, member.subgroup_no
        )
    ) as members;
