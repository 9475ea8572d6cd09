-- One row per split and promised level from 5% to 99%: the coverage that the same scores would
-- have given. Stated FSDs are read as normal errors. cv-plus and bare ranges have no rows.
create view coverage_by_level as
with levels as (
    select
        level,
        normal_quantile((1 + level) / 2) as z
    from (select unnest(list_append(range(5, 100, 5), 99)) / 100 as level) as steps
),

sorted as (
    select
        run_id,
        split_no,
        group_no,
        list_sort(list(score)) as scores
    from calibration_scores
    group by run_id, split_no, group_no
),

cuts as (
    select
        sorted.run_id,
        sorted.split_no,
        sorted.group_no,
        list(
            coalesce(
                nth_smallest(sorted.scores, conformal_rank(len(sorted.scores), levels.level)),
                'infinity'::double
            )
            order by levels.level
        ) as limits
    from sorted
    cross join levels
    group by sorted.run_id, sorted.split_no, sorted.group_no
),

scored as (
    select
        tested.run_id,
        tested.split_no,
        tested.regime,
        conformal_score(
            tested.price, tested.base_low, tested.base_high, tested.spread, run.is_log_scale
        ) as score,
        cuts.limits
    from tested_sales as tested
    inner join stored_runs as run on tested.run_id = run.run_id
    left join cuts
        on
            tested.run_id = cuts.run_id
            and tested.split_no = cuts.split_no
            and tested.group_no = cuts.group_no
    where run.method <> 'cv-plus' and tested.regime not in ('supplied', 'unadjusted')
    union all
    select
        tested.run_id,
        tested.split_no,
        tested.regime,
        abs(fsd_error(tested.price, tested.valuation, run.fsd_basis)) / claim.fsd as score,
        (select list(levels.z order by levels.level) from levels) as limits
    from tested_sales as tested
    inner join stored_runs as run on tested.run_id = run.run_id
    inner join stored_claims as claim
        on tested.run_id = claim.run_id and tested.sale_no = claim.sale_no
    where tested.regime = 'supplied' and claim.fsd is not null
),

tallied as (
    select
        run_id,
        split_no,
        regime,
        coalesce(len(list_filter(limits, lambda q: score > q + 1e-12 * abs(q))), 0) as n_missed,
        count(*) as n_sales
    from scored
    group by all
),

ranked_levels as (
    select
        level,
        row_number() over (order by level) as level_no
    from levels
)

select
    tallied.run_id,
    tallied.split_no,
    tallied.regime,
    ranked.level,
    sum(tallied.n_sales * (tallied.n_missed < ranked.level_no)::integer)
    / sum(tallied.n_sales) as coverage
from tallied
cross join ranked_levels as ranked
group by tallied.run_id, tallied.split_no, tallied.regime, ranked.level;
