-- Each group of a joined attribute beside the attribute's largest, measure by measure. Sales in one
-- area err together, so the variances count areas.
create view area_gaps as
with chosen_splits as (
    select
        run_id,
        split_no,
        regime,
        regime = arg_min(
            regime, list_position(['supplied', 'random', 'forward', 'area', 'date'], regime)
        ) over (partition by run_id) as is_judged
    from stored_splits
    where regime <> 'unadjusted' and run_id in (select area.run_id from stored_areas as area)
),

outcomes as (
    select
        tested.run_id,
        split.regime,
        split.is_judged,
        tested.sale_no,
        unnest(['coverage', 'undervalued', 'mean_error']) as measure,
        unnest([
            avg(tested.covered::double),
            (avg(tested.valuation) / avg(tested.price) < 0.9 - 1e-12)::double,
            avg(tested.valuation) / avg(tested.price) - 1
        ]) as outcome
    from stored_intervals as tested
    inner join chosen_splits as split
        on tested.run_id = split.run_id and tested.split_no = split.split_no
    group by tested.run_id, split.regime, split.is_judged, tested.sale_no
    union all
    select
        run_id,
        'supplied' as regime,
        true as is_judged,
        sale_no,
        'hit_rate' as measure,
        (valuation is not null)::double as outcome
    from stored_claims
),

by_area as (
    select
        outcomes.run_id,
        outcomes.regime,
        outcomes.is_judged,
        subgroup.dimension,
        subgroup.subgroup,
        subgroup.subgroup_no,
        outcomes.measure,
        area.area_no,
        count(*) as n,
        sum(outcomes.outcome) as total,
        sum(outcomes.outcome * outcomes.outcome) as squares
    from stored_subgroups as subgroup
    inner join stored_members as member
        on subgroup.run_id = member.run_id and subgroup.subgroup_no = member.subgroup_no
    inner join stored_areas as area
        on
            member.run_id = area.run_id
            and member.sale_no = area.sale_no
            and coalesce(area.dimension, subgroup.dimension) = subgroup.dimension
    inner join outcomes on member.run_id = outcomes.run_id and member.sale_no = outcomes.sale_no
    where subgroup.kind = 'joined' and outcomes.outcome is not null
    group by all
),

centred as (
    select
        *,
        sum(total) over in_group / sum(n) over in_group as estimate
    from by_area
    window in_group as (partition by run_id, regime, is_judged, subgroup_no, measure)
),

by_group as (
    select
        run_id,
        regime,
        is_judged,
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
    group by run_id, regime, is_judged, dimension, subgroup, subgroup_no, measure
)

select
    *,
    first_value(subgroup) over by_size as reference,
    first_value(subgroup_no) over by_size as reference_no,
    first_value(n_sales) over by_size as n_in_reference,
    estimate - first_value(estimate) over by_size as gap,
    sqrt(variance + first_value(variance) over by_size) as gap_se,
    least(n_areas, first_value(n_areas) over by_size) - 1 as df
from by_group
window by_size as (
    partition by run_id, regime, is_judged, dimension, measure
    order by subgroup = '(missing)' asc, n_sales desc, subgroup_no asc
);
