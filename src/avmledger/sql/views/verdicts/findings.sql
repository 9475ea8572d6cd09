-- One row per verdict: holds, fails or unclear. Lack of evidence is unclear, never a pass.
create view findings as
with found as (
    select
        run_id,
        regime,
        'coverage' as topic,
        'coverage' as statistic,
        dimension,
        subgroup,
        n_sales,
        coverage as estimate,
        ci_low,
        ci_high,
        verdict,
        holm_p_value,
        kind,
        subgroup_no
    from coverage_tests
    union all by name
    select
        run_id,
        regime,
        topic,
        statistic,
        'all' as dimension,
        'all' as subgroup,
        n_sales,
        estimate,
        verdict,
        'all' as kind,
        0 as subgroup_no
    from bound_findings
    union all by name
    select
        run_id,
        regime,
        'ratio' as topic,
        statistic,
        dimension,
        subgroup,
        n_sales,
        value as estimate,
        judged_low as ci_low,
        judged_high as ci_high,
        verdict,
        kind,
        subgroup_no
    from ratio_verdicts('verdicts')
    where verdict is not null
    union all by name
    select
        run_id,
        'supplied' as regime,
        'timing' as topic,
        statistic,
        'all' as dimension,
        'all' as subgroup,
        n_sales,
        estimate,
        verdict,
        'all' as kind,
        0 as subgroup_no
    from timing_findings
    union all by name
    select
        *,
        'live' as regime,
        'live' as topic
    from live_findings()
)

select
    found.run_id,
    found.regime,
    found.topic,
    found.statistic,
    found.dimension,
    found.subgroup,
    found.n_sales,
    found.estimate,
    found.ci_low,
    found.ci_high,
    found.verdict,
    found.holm_p_value,
    found.kind,
    found.subgroup_no,
    -- A supplier never promised the intervals that the audit calibrates around its figures.
    run.model <> 'supplied' or found.regime in ('supplied', 'live') as is_binding
from found
inner join stored_runs as run on found.run_id = run.run_id;
