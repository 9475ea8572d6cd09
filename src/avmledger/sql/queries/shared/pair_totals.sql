-- One row per pair of runs, group and measure: the sums that `run_differences` tests. Squares are
-- of clusters' totals, since a building's sales, or one home's, err together.
-- noqa: disable=RF02,RF03
with compared as materialized (
    select
        run_a,
        run_b,
        is_paired,
        n_sales_a,
        n_sales_b,
        n_shared,
        a,
        b,
        coalesce(a, b) as own,
        case
            when a.cluster_no is not null then hash('a' || a.cluster_no)
            when b.cluster_no is not null then hash('b' || b.cluster_no)
            else coalesce(a.property_key, b.property_key)
        end as cluster_key,
        not is_paired or a.hit_rate + b.hit_rate is not null as counts_hit,
        not is_paired or a.error + b.error is not null as counts_error,
        not is_paired or a.coverage + b.coverage is not null as counts_range
    from $run_pairs
),

grouped as (
    select
        *,
        'all' as kind,
        'all' as dimension,
        'all' as subgroup
    from compared
    union all
    select
        *,
        'value_band' as kind,
        'value_band' as dimension,
        concat(
            own.band, ' (',
            concat_ws(
                ' ', 'over ' || printf('%.15g', own.above),
                'up to ' || printf('%.15g', own.up_to)
            ), ')'
        ) as subgroup
    from compared
    where $by_group and own.band is not null
    union all
    select
        compared.*,
        member.kind,
        member.dimension,
        member.subgroup
    from compared
    inner join subgroup_members as member
        on compared.own.run_id = member.run_id and compared.own.sale_no = member.sale_no
    where $by_group and member.kind in ('column', 'joined')
),

clustered as (
    select
        run_a,
        run_b,
        kind,
        dimension,
        subgroup,
        -- A value band holds only valued sales, so it has no hit rate.
        count(a.hit_rate) filter (where counts_hit and kind <> 'value_band') as hits_a,
        count(b.hit_rate) filter (where counts_hit and kind <> 'value_band') as hits_b,
        count(a.error) filter (where counts_error) as errors_a,
        count(b.error) filter (where counts_error) as errors_b,
        count(a.coverage) filter (where counts_range) as ranges_a,
        count(b.coverage) filter (where counts_range) as ranges_b,
        [hits_a, errors_a, errors_a, errors_a, errors_a, ranges_a, ranges_a] as counts_a,
        [hits_b, errors_b, errors_b, errors_b, errors_b, ranges_b, ranges_b] as counts_b,
        [
            sum(a.hit_rate) filter (where counts_hit),
            sum(a.log_error) filter (where counts_error),
            sum(a.ppe10) filter (where counts_error),
            sum(a.bias) filter (where counts_error),
            sum(a.right_tail) filter (where counts_error),
            sum(a.interval_score) filter (where counts_range),
            sum(a.coverage) filter (where counts_range)
        ] as sums_a,
        [
            sum(b.hit_rate) filter (where counts_hit),
            sum(b.log_error) filter (where counts_error),
            sum(b.ppe10) filter (where counts_error),
            sum(b.bias) filter (where counts_error),
            sum(b.right_tail) filter (where counts_error),
            sum(b.interval_score) filter (where counts_range),
            sum(b.coverage) filter (where counts_range)
        ] as sums_b
    from grouped
    group by run_a, run_b, kind, dimension, subgroup, cluster_key
),

stacked as (
    select
        run_a,
        run_b,
        kind,
        dimension,
        subgroup,
        unnest([1, 2, 4, 5, 6, 7, 8]) as measure_no,
        unnest(counts_a) as count_a,
        unnest(counts_b) as count_b,
        unnest(sums_a) as sum_a,
        unnest(sums_b) as sum_b
    from clustered
),

summed as (
    select
        run_a,
        run_b,
        kind,
        dimension,
        subgroup,
        measure_no,
        sum(count_a)::bigint as n_a,
        sum(count_b)::bigint as n_b,
        least(count(sum_a), count(sum_b)) as n_clusters,
        sum(sum_a) / n_a as value_a,
        sum(sum_b) / n_b as value_b,
        sum(pow(sum_b - sum_a, 2)) as paired_squares,
        sum(sum_a * sum_a) - 2 * value_a * sum(sum_a * count_a)
        + value_a * value_a * sum(count_a * count_a) as squares_a,
        sum(sum_b * sum_b) - 2 * value_b * sum(sum_b * count_b)
        + value_b * value_b * sum(count_b * count_b) as squares_b
    from stacked
    group by run_a, run_b, kind, dimension, subgroup, measure_no
    having n_a > 0 and n_b > 0
),

wholes as (
    select
        run_a,
        run_b,
        is_paired,
        n_sales_a,
        n_sales_b,
        n_shared,
        count(a.error) filter (where counts_error) as n_a,
        count(b.error) filter (where counts_error) as n_b,
        median(a.absolute_error) filter (where counts_error) as value_a,
        median(b.absolute_error) filter (where counts_error) as value_b
    from compared
    group by run_a, run_b, is_paired, n_sales_a, n_sales_b, n_shared
),

measured as (
    select * from summed
    union all by name
    select
        run_a,
        run_b,
        'all' as kind,
        'all' as dimension,
        'all' as subgroup,
        3 as measure_no,
        n_a,
        n_b,
        value_a,
        value_b
    from wholes
)

select
    measured.*,
    [
        'hit_rate', 'log_error', 'mdape', 'ppe10', 'bias', 'right_tail', 'interval_score',
        'coverage'
    ][measured.measure_no] as measure,
    wholes.is_paired,
    wholes.n_sales_a,
    wholes.n_sales_b,
    wholes.n_shared
from measured
inner join wholes on measured.run_a = wholes.run_a and measured.run_b = wholes.run_b;
