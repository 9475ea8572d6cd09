-- The findings on the intervals themselves, under bounds and width: in each regime, the share that
-- are negative, unbounded, too wide to be useful or, where supplied, missing or crossed.
create view bound_findings as
with by_split as (
    select
        tested.run_id,
        tested.split_no,
        count(*) as n_tested,
        count(tested.covered) as n_intervals,
        count(*) filter (where tested.lower_bound < 0 and isfinite(tested.upper_bound))
            as n_negative,
        count(*) filter (where isinf(tested.upper_bound)) as n_unbounded,
        count(*) filter (
            where
            tested.upper_bound - tested.lower_bound > run.max_relative_width * tested.valuation
        ) as n_wide
    from stored_intervals as tested
    inner join stored_runs as run on tested.run_id = run.run_id
    group by tested.run_id, tested.split_no
),

shares as (
    select
        by_split.run_id,
        split.regime,
        -- Random splits test the same sales again, so one split's count stands for them.
        case
            when split.regime = 'random' then max(by_split.n_tested)
            else sum(by_split.n_tested)::bigint
        end as n_sales,
        unnest(['negative_bounds', 'unbounded', 'too_wide', 'unusable_ranges']) as statistic,
        unnest([
            sum(by_split.n_negative) / sum(by_split.n_intervals),
            sum(by_split.n_unbounded) / sum(by_split.n_intervals),
            sum(by_split.n_wide) / sum(by_split.n_intervals),
            1 - sum(by_split.n_intervals) / sum(by_split.n_tested)
        ]) as estimate
    from by_split
    inner join stored_splits as split
        on by_split.run_id = split.run_id and by_split.split_no = split.split_no
    where split.regime <> 'unadjusted'
    group by by_split.run_id, split.regime
    having sum(by_split.n_intervals) > 0
),

ranged as (
    select
        shares.*,
        case when shares.statistic = 'too_wide' then 'width' else 'bounds' end as topic,
        case
            when shares.statistic = 'too_wide' then standard.max_wide_share
            else standard.max_faulty_share
        end as range_high,
        shares.estimate > range_high + 1e-12 as is_refuted,
        case when topic = 'bounds' and shares.estimate > 0 then 'within_tolerance' end as doubt
    from shares
    inner join run_standards as standard on shares.run_id = standard.run_id
    where shares.statistic <> 'unusable_ranges' or shares.regime = 'supplied'
)

select
    run_id,
    regime,
    topic,
    statistic,
    n_sales,
    estimate,
    verdict_given(is_refuted, doubt) as verdict,
    range_high,
    case when not is_refuted then doubt end as reason
from ranged;
