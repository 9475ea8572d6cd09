-- The findings that fail in either run, and what became of them. A value band is matched by its
-- place, since each run has its own edges. Only a finding that now holds is cured.
with found as (
    select
        run_id,
        topic,
        statistic,
        regime,
        kind,
        dimension,
        subgroup,
        case when kind = 'value_band' then left(subgroup, 2) else subgroup end as place,
        estimate,
        verdict,
        is_binding
    from findings
    where run_id in ($run_a, $run_b) and is_promised
),

matched as (
    select
        topic,
        statistic,
        regime,
        kind,
        dimension,
        -- A band is named by its edges in a run where it fails.
        arg_max(subgroup, (verdict = 'fails', run_id = $run_b)) as subgroup,
        bool_or(is_binding) as is_binding,
        max(estimate) filter (where run_id = $run_a) as estimate_a,
        max(estimate) filter (where run_id = $run_b) as estimate_b,
        max(verdict) filter (where run_id = $run_a) as verdict_a,
        max(verdict) filter (where run_id = $run_b) as verdict_b
    from found
    group by topic, statistic, regime, kind, dimension, place
)

select
    *,
    case
        when verdict_a is distinct from 'fails' then 'new'
        when verdict_b = 'fails' then 'remains'
        when verdict_b = 'holds' then 'cured'
        when verdict_b = 'unclear' then 'unclear'
        else 'not_tested'
    end as change
from matched
where 'fails' in (verdict_a, verdict_b)
order by change, not is_binding, kind <> 'all', topic, statistic, regime, dimension, subgroup;
