-- One row per group of a joined attribute and measure: its gap from the attribute's largest
-- group, with a 95% interval. Sales in one area err together, so the interval counts areas.
-- A gap is a reason to look closer, and no gap does not establish fairness.
create view fair_lending as
with margins as (
    select
        *,
        case
            when subgroup <> reference
                then gap_se * t_quantile(0.975, 1.959963984540054::double, df)
        end as margin
    from area_gaps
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
