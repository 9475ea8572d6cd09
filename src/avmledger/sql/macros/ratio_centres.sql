-- Each sale of `ratio_groups`, with its group's median.
create macro ratio_centres(scope) as table
    select
        *,
        median(ratio) over (partition by run_id, regime, split_no, subgroup_no, version) as centre,
        (price + valuation / centre) / 2 as worth,
        -- Statistics that compare cheap with dear properties mislead within a value band.
        kind = 'all' or (kind <> 'value_band' and scope <> 'verdicts') as is_ranked
    from ratio_groups(scope);
