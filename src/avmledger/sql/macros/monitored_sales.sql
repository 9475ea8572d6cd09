-- Each scored sale once for the whole and once for each of its subgroups, under the calibration
-- that was in force when its price arrived, whichever issued its interval. An unbounded interval
-- cannot miss, so it is no evidence and is left out.
create macro monitored_sales() as table
    select
        bounded.*,
        member.subgroup_no
    from ( -- noqa: ST05
        select
            sale.run_id,
            period.calibration_no,
            sale.valuation_no,
            sale.sold_on,
            row_number() over (
                partition by sale.run_id
                order by period.calibration_no, sale.sold_on, sale.tie_break
            ) as position,
            sale.covered,
            sale.price > issued.upper_bound as is_above
        from scored_sales() as sale
        inner join stored_valuations as issued
            on sale.run_id = issued.run_id and sale.valuation_no = issued.valuation_no
        asof join (
            select original.* from stored_calibrations as original
            where original.restates is null
        ) as period
            on sale.run_id = period.run_id and sale.first_entry_no > period.entry_no
        where isfinite(issued.upper_bound)
    ) as bounded
    inner join stored_valuation_members as member
        on bounded.run_id = member.run_id and bounded.valuation_no = member.valuation_no;
