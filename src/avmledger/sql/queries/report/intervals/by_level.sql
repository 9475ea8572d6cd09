-- Each regime's coverage at each level that might be promised, and where it falls shortest.
with means as (
    select
        level,
        regime,
        avg(coverage) as coverage
    from coverage_by_level
    where run_id = $run_id and split_no in ($split_nos)
    group by level, regime
),

worst as (
    select * from means
    where coverage is not null
    order by round(coverage - level, 9), level, list_position([$regimes], regime)
    limit 1
)

select
    means.level,
    max(means.coverage) filter (where means.regime = 'supplied') as supplied,
    max(means.coverage) filter (where means.regime = 'random') as random,
    max(means.coverage) filter (where means.regime = 'date') as date,
    max(means.coverage) filter (where means.regime = 'forward') as forward,
    max(means.coverage) filter (where means.regime = 'area') as area,
    worst.level as worst_level,
    worst.regime as worst_regime,
    worst.coverage as worst_coverage
from means
cross join worst
group by all
order by means.level;
