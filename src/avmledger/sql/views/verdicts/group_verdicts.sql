-- One row per group of a run's own figures, with one verdict across all topics and the finding that
-- decides it. The rule is the run's: it fails if a binding finding fails, holds if every binding
-- claim holds for it and nothing fails, and is otherwise unclear.
create view group_verdicts as
with weighed as materialized (
    select * from group_findings
),

counted as (
    select
        run_id,
        subgroup_no,
        max(n_sales) as n_sales,
        max(group_severity) filter (where is_binding) as severity,
        count(*) filter (where is_binding and is_claim) as n_claims,
        count(*) filter (where is_binding and verdict = 'fails') as n_fails,
        count(*) filter (where is_binding and verdict = 'unclear') as n_unclear,
        count(*) filter (where is_binding and verdict = 'holds') as n_holds,
        count(*) filter (where not is_binding and verdict = 'fails') as n_other_fails
    from weighed
    group by run_id, subgroup_no
),

placed as (
    select
        subgroup.*,
        counted.n_sales,
        counted.severity,
        counted.n_fails,
        counted.n_unclear,
        counted.n_holds,
        counted.n_other_fails,
        max(counted.severity) over in_grouping is null as is_unchecked,
        -- A group must not hold because it had no sales for a claim that its neighbours answer.
        -- Unlisted sales have claims that listed ones never have.
        counted.severity is null or (
            counted.severity < 4 and subgroup.kind <> 'listing'
            and counted.n_claims < max(counted.n_claims) over in_grouping
        ) as is_untested
    from subgroups as subgroup
    inner join stored_runs as run on subgroup.run_id = run.run_id
    left join counted
        on subgroup.run_id = counted.run_id and subgroup.subgroup_no = counted.subgroup_no
    where
        subgroup.subgroup_no > 0
        and (run.model <> 'supplied' or coalesce(subgroup.only_regime, 'supplied') = 'supplied')
        -- Fixed edges leave some bands empty.
        and (counted.n_sales is not null or subgroup.kind not like 'stated%')
    window in_grouping as (
        partition by subgroup.run_id, subgroup.kind, subgroup.dimension, subgroup.only_regime
    )
),

deciding as (
    select * from weighed
    where is_binding
    qualify
        row_number() over (
            partition by run_id, subgroup_no
            order by
                group_severity desc, is_claim desc, excess desc, topic asc, statistic asc,
                regime asc
        ) = 1
),

judged as (
    select
        placed.run_id,
        placed.subgroup_no,
        placed.kind,
        placed.dimension,
        placed.subgroup,
        placed.only_regime,
        coalesce(placed.n_sales, 0) as n_sales,
        verdict_of(case when not placed.is_untested then placed.severity end) as verdict,
        coalesce(placed.n_fails, 0) as n_fails,
        coalesce(placed.n_unclear, 0) as n_unclear,
        coalesce(placed.n_holds, 0) as n_holds,
        coalesce(placed.n_other_fails, 0) as n_other_fails,
        deciding.topic,
        deciding.statistic,
        deciding.regime,
        deciding.estimate,
        deciding.range_low,
        deciding.range_high,
        deciding.excess,
        case
            when placed.is_unchecked then 'nothing_binds'
            when placed.is_untested then 'not_tested'
            else deciding.reason
        end as reason,
        row_number() over (
            partition by
                placed.run_id, placed.kind, placed.dimension, placed.only_regime,
                deciding.statistic, deciding.regime
            -- An alarm has no standard to exceed, but its coverage tells how bad it is.
            order by
                deciding.group_severity desc, deciding.excess desc, deciding.estimate asc,
                placed.subgroup_no asc
        ) as place
    from placed
    left join deciding
        on
            placed.run_id = deciding.run_id
            and placed.subgroup_no = deciding.subgroup_no
            and not placed.is_untested
)

select
    run_id,
    subgroup_no,
    kind,
    dimension,
    subgroup,
    only_regime,
    n_sales,
    verdict,
    n_fails,
    n_unclear,
    n_holds,
    n_other_fails,
    topic,
    statistic,
    regime,
    estimate,
    range_low,
    range_high,
    reason,
    -- The worst on each statistic comes before the second worst on any, so that no kind of failure
    -- hides another. The date split has few sales, and so the wildest figures.
    case
        when verdict = 'fails'
            then row_number() over (
                partition by run_id, kind, dimension, only_regime, verdict
                order by regime = 'date' asc, place asc, excess desc, subgroup_no asc
            )
    end as worst_no
from judged;
