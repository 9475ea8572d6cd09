-- One row per group of a joined attribute and measure: its gap from the attribute's largest
-- group, with a 95% interval. Sales in one area err together, so the interval counts areas.
-- A gap is a reason to look closer, and no gap does not establish fairness.
create view fair_lending as
with outcomes as (
    select
        result.run_id,
        result.regime,
        member.dimension,
        member.subgroup,
        member.subgroup_no,
        area.area_no,
        unnest(['coverage', 'undervalued', 'mean_error']) as measure,
        unnest([
            1 - result.miss_rate,
            (result.mean_valuation / result.price < 0.9 - 1e-12)::double,
            result.mean_valuation / result.price - 1
        ]) as outcome
    from sale_results as result
    inner join subgroup_members as member
        on result.run_id = member.run_id and result.sale_no = member.sale_no
    inner join stored_areas as area
        on
            result.run_id = area.run_id
            and result.sale_no = area.sale_no
            and coalesce(area.dimension, member.dimension) = member.dimension
    where member.kind = 'joined' and result.regime <> 'unadjusted'
),

by_area as (
    select
        * exclude (outcome),
        count(*) as n,
        sum(outcome) as total,
        sum(outcome * outcome) as squares
    from outcomes
    where outcome is not null
    group by all
),

centred as (
    select
        *,
        sum(total) over in_group / sum(n) over in_group as estimate
    from by_area
    window in_group as (partition by run_id, regime, subgroup_no, measure)
),

by_group as (
    select
        run_id,
        regime,
        dimension,
        subgroup,
        subgroup_no,
        measure,
        max(estimate) as estimate,
        sum(n)::bigint as n_sales,
        count(*) as n_areas,
        -- Few areas can agree by luck, so never claim less than independent sales would give.
        greatest(
            sum(pow(total - n * estimate, 2)) * count(*) / nullif(count(*) - 1, 0),
            sum(squares) - pow(sum(total), 2) / sum(n),
            0
        ) / pow(sum(n), 2) as variance
    from centred
    group by run_id, regime, dimension, subgroup, subgroup_no, measure
),

gaps as (
    select
        *,
        first_value(subgroup) over by_size as reference,
        estimate - first_value(estimate) over by_size as gap,
        sqrt(variance + first_value(variance) over by_size) as gap_se,
        least(n_areas, first_value(n_areas) over by_size) - 1 as df
    from by_group
    window by_size as (
        partition by run_id, regime, dimension, measure order by n_sales desc, subgroup_no asc
    )
),

margins as (
    select
        *,
        case
            when subgroup <> reference
                then gap_se * t_quantile(0.975, 1.959963984540054::double, df)
        end as margin
    from gaps
)

select
    run_id,
    regime,
    dimension,
    subgroup,
    measure,
    n_sales,
    n_areas,
    estimate,
    reference,
    gap,
    gap - margin as ci_low,
    gap + margin as ci_high,
    subgroup_no
from margins;
