-- The sales of the ratio study. Those over 3 interquartile ranges beyond their stratum's quartiles
-- are trimmed, from the farthest, up to the profile's share. A narrower `scope` spares work:
--   all         every split and subgroup, and a fitted run's held-out sales together
--   split       only `judged_sales`, which verdicts come from
--   verdicts    those, and only the figures that get a verdict
--   strata      those, trimmed, for the whole and the strata
--   claims      those, trimmed, for the whole
--   whole       those, without subgroups, and again at their prices before a time adjustment
-- The ratio macros nest their steps, as DuckDB 1.4.0 cannot read a stored macro that has a `with`.
create macro ratio_sales(scope) as table
    select
        * exclude (quartiles),
        case
            when
                is_beyond and row_number() over by_distance
                <= max_trimmed_share * count(*) over by_distance + 1e-9
                then row_number() over by_distance
        end as trim_no
    from (
        select
            tested.*,
            strata.subgroup_no as stratum_no,
            tested.valuation / tested.price as ratio,
            quantile_cont(ratio, [0.25, 0.5, 0.75]) over (
                partition by tested.run_id, tested.regime, tested.split_no, strata.subgroup_no
            ) as quartiles,
            quartiles[2] as stratum_median,
            quartiles[1] - 3 * (quartiles[3] - quartiles[1]) as fence_low,
            quartiles[3] + 3 * (quartiles[3] - quartiles[1]) as fence_high,
            ratio not between fence_low - 1e-12 and fence_high + 1e-12 as is_beyond,
            standard.max_trimmed_share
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
            where
                (scope = 'all' and regime <> 'supplied')
                or (scope = 'whole' and regime = 'unadjusted')
        ) as tested
        inner join run_standards as standard on tested.run_id = standard.run_id
        left join sale_strata as strata
            on tested.run_id = strata.run_id and tested.sale_no = strata.sale_no
        where tested.valuation > 0
    ) as fenced
    window by_distance as (
        partition by run_id, regime, split_no
        -- The rest need no order, and sorting them is slow.
        order by
            case when is_beyond then abs(ln(ratio / stratum_median)) end desc nulls last,
            case when is_beyond then price end asc,
            case when is_beyond then sale_no end asc
        rows between unbounded preceding and unbounded following
    );
