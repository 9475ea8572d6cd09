-- One row per run and topic, on the run's own figures. Its claims decide it unless a screen fails.
-- A topic with no claim holds only if its screens of all the sales do.
create view topic_verdicts as
select
    run_id,
    topic,
    bool_or(is_binding) as is_binding,
    verdict_of(max(severity)) as verdict,
    bool_or(holds_back) as holds_back,
    count(*) filter (where verdict = 'fails') as n_fails,
    count(*) filter (where verdict = 'unclear') as n_unclear,
    count(*) filter (where verdict = 'holds') as n_holds,
    max(sales_needed) as sales_needed
from findings
where is_promised
group by run_id, topic;
