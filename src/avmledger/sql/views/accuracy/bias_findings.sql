-- For supplied figures, the findings on each group's median error, which may be twice the whole's.
-- Groups drawn by the valuation are left out: in those, noise alone looks like bias.
create view bias_findings as
with errors as (
    select
        judged.run_id,
        member.subgroup_no,
        2 * standard.max_median_error as range_high,
        (judged.valuation - judged.price) / judged.price as error
    from stored_intervals as judged
    inner join stored_splits as split
        on judged.run_id = split.run_id and judged.split_no = split.split_no
    inner join run_standards as standard on judged.run_id = standard.run_id
    inner join stored_members as member
        on judged.run_id = member.run_id and judged.sale_no = member.sale_no
    where split.regime = 'supplied'
),

measured as (
    select
        run_id,
        subgroup_no,
        range_high,
        count(*) as n_sales,
        median(error) as estimate,
        -- The median is out of range just if over half the errors are, on one side.
        greatest(avg((error > range_high)::double), avg((error < -range_high)::double)) as beyond
    from errors
    group by run_id, subgroup_no, range_high
),

judged as (
    select
        measured.*,
        subgroup.dimension,
        subgroup.subgroup,
        subgroup.kind,
        measured.n_sales / coalesce(effect.error_effect, 1) as n,
        -- Each group has two sides.
        2 * count(*) over (partition by measured.run_id) as n_tests,
        excess_z(measured.beyond, n, 0.5)
        > refuting_z(standard.false_alarm_rate, n_tests) as is_refuted,
        case
            when abs(measured.estimate) > measured.range_high then 'outside_range'
            when wilson_bound(measured.beyond, n, 1.6448536269514722) > 0.5 then 'too_few_sales'
        end as doubt
    from measured
    inner join run_standards as standard on measured.run_id = standard.run_id
    inner join stored_subgroups as subgroup
        on measured.run_id = subgroup.run_id and measured.subgroup_no = subgroup.subgroup_no
    left join stored_design_effects as effect
        on
            measured.run_id = effect.run_id
            and measured.subgroup_no = effect.subgroup_no
            and effect.regime = 'supplied'
    -- The unlisted sales' median error is a claim already.
    where
        subgroup.only_regime is null
        and not (subgroup.kind = 'listing' and subgroup.subgroup = 'unlisted')
)

select
    run_id,
    'supplied' as regime,
    'accuracy' as topic,
    'median_error' as statistic,
    dimension,
    subgroup,
    n_sales,
    estimate,
    verdict_given(is_refuted, doubt) as verdict,
    kind,
    subgroup_no,
    'screen' as role,
    -range_high as range_low,
    range_high,
    case when not is_refuted then doubt end as reason
from judged;
