-- The checks that a gate on some topics or regimes rests on. Each topic and regime that was named
-- is a part that is judged alone, so that one's claims cannot vouch for another.
with chosen as (
    select
        topic,
        regime,
        statistic,
        severity,
        case when $by_topic then topic end as named_topic,
        case when $by_regime then regime end as named_regime
    from findings
    where
        run_id = $run_id
        and (not $by_topic or topic in ($topics))
        and (regime in ($regimes) or (not $by_regime and is_promised))
        and ($by_topic or is_binding or not is_promised)
)

select distinct
    topic,
    regime,
    statistic,
    verdict_of(max(severity) over (partition by topic, named_regime)) as topic_verdict,
    verdict_of(max(severity) over (partition by named_topic, named_regime)) as part_verdict
from chosen;
