-- One row per pair of the runs, group and measure: the later-named less the earlier, and whether
-- that is more than chance. The tests of all the sales share a 1.5% chance of any false claim,
-- and those of groups another (Bonferroni). The rest of the promised 5% is room for the normal
-- approximation.
with weighed as (
    select
        total.*,
        total.value_b - total.value_a as difference,
        case
            when total.measure = 'mdape' then 'not_tested'
            when total.measure in ('interval_score', 'coverage') and one.level <> other.level
                then 'different_levels'
            when total.n_clusters < 30 then 'too_few_sales'
        end as reason,
        case
            when reason is not null then null
            -- Not centred: for a share this is McNemar's test, and it is safe with heavy tails.
            when total.is_paired then sqrt(total.paired_squares) / total.n_a
            -- Welch's variance or the pooled one: with rare events, either alone can be too small.
            else sqrt(greatest(
                total.squares_a / pow(total.n_a, 2) + total.squares_b / pow(total.n_b, 2),
                (total.squares_a + total.squares_b) / (total.n_a * total.n_b),
                0
            ) * total.n_clusters / (total.n_clusters - 2))
        end as standard_error
    from $pair_totals as total
    inner join runs as one on total.run_a = one.run_id
    inner join runs as other on total.run_b = other.run_id
),

counted as (
    select
        *,
        greatest(count(standard_error) over (partition by kind = 'all'), 1) as n_tests
    from weighed
),

bounded as (
    select
        *,
        normal_quantile(1 - 0.0075 / n_tests) as z,
        -- Rounding must not tell two copies of a run apart.
        coalesce(abs(difference) > z * standard_error + 1e-9, false) as is_significant,
        case
            when reason is not null then null
            when is_significant or measure not in ('hit_rate', 'ppe10', 'right_tail', 'coverage')
                then z * standard_error
            -- Shares that never differed could still do so, as often as Wilson's bound allows.
            else greatest(z * standard_error, z * z / (n_clusters + z * z))
        end as margin
    from counted
)

select
    run_a,
    run_b,
    is_paired,
    n_sales_a,
    n_sales_b,
    n_shared,
    kind,
    dimension,
    subgroup,
    measure_no,
    measure,
    n_a,
    n_b,
    value_a,
    value_b,
    difference,
    standard_error,
    difference - margin as ci_low,
    difference + margin as ci_high,
    is_significant,
    case
        when not is_significant or measure in ('bias', 'coverage') then null
        when (difference > 0) = (measure in ('hit_rate', 'ppe10')) then run_b
        else run_a
    end as better_run,
    reason
from bounded;
