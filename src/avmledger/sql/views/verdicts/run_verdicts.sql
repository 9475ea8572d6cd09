-- One row per run: it fails if a binding finding fails, holds if every binding claim holds and
-- nothing fails, and is otherwise unclear.
create view run_verdicts as
select
    finding.run_id,
    profile.profile,
    verdict_of(max(finding.severity)) as verdict,
    count(*) filter (where finding.verdict = 'fails') as n_fails,
    count(*) filter (where finding.verdict = 'unclear') as n_unclear,
    count(*) filter (where finding.verdict = 'holds') as n_holds,
    max(finding.sales_needed) as sales_needed
from findings as finding
inner join run_profiles as profile on finding.run_id = profile.run_id
where finding.is_binding
group by finding.run_id, profile.profile;
