-- One row per group of a grouping, with its verdict and all its findings. If there are too many,
-- those that fail are kept, from the worst, and then the largest.
with checked as (
    select
        subgroup_no,
        list({
            'topic': topic, 'statistic': statistic, 'regime': regime, 'estimate': estimate,
            'range_low': range_low, 'range_high': range_high, 'verdict': verdict,
            'is_binding': is_binding
        } order by topic, statistic, regime) as checks
    from group_findings
    where run_id = $run_id
    group by subgroup_no
),

kept as (
    select * from group_verdicts
    where
        run_id = $run_id
        and kind = $kind
        and dimension = $dimension
        and only_regime is not distinct from $only_regime
    order by worst_no asc nulls last, n_other_fails = 0 asc, n_sales desc, subgroup_no asc
    limit $most
)

select
    kept.subgroup_no,
    kept.subgroup,
    kept.verdict,
    kept.n_sales,
    kept.n_fails,
    kept.topic,
    kept.statistic,
    kept.regime,
    kept.estimate,
    kept.range_low,
    kept.range_high,
    kept.reason,
    coalesce(checked.checks, []) as checks
from kept
left join checked on kept.subgroup_no = checked.subgroup_no
order by kept.subgroup_no;
