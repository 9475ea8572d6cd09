-- One row per supplier and limit on its FSD or confidence score: what using only the values within
-- that limit would buy. The hit rate is over all the submitted sales.
create view cutoffs as
with limits as (
    select
        'fsd' as measure,
        unnest([0.05, 0.08, 0.1, 0.13, 0.16, 0.2, 0.25, 0.3])::double as cutoff
    union all
    select
        'confidence' as measure,
        unnest([0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95])::double as cutoff
),

stated as (
    select
        run_id,
        is_close,
        error > 0.2 + 1e-12 as is_high,
        unnest(['fsd', 'confidence']) as measure,
        unnest([fsd, confidence]) as figure
    from stated_errors()
),

measured as (
    select
        stated.run_id,
        stated.measure,
        limits.cutoff,
        case
            when stated.measure = 'fsd' then stated.figure <= limits.cutoff + 1e-10
            else stated.figure >= limits.cutoff - 1e-10
        end as is_kept,
        stated.is_close,
        stated.is_high
    from stated
    inner join limits on stated.measure = limits.measure
    where stated.figure is not null
)

select
    measured.run_id,
    measured.measure,
    measured.cutoff,
    count(*) filter (where measured.is_kept) as n_sales,
    count(*) filter (where measured.is_kept) / dataset.n_sales as hit_rate,
    avg(measured.is_close) filter (where measured.is_kept) as ppe10,
    avg(measured.is_high::double) filter (where measured.is_kept) as right_tail
from measured
inner join stored_runs as run on measured.run_id = run.run_id
inner join stored_datasets as dataset on run.dataset_id = dataset.dataset_id
group by measured.run_id, measured.measure, measured.cutoff, dataset.n_sales;
