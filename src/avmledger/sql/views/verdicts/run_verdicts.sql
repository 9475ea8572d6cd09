-- One row per run: it fails if a binding finding fails, and holds only if they all do.
create view run_verdicts as
with counted as (
    select
        run_id,
        count(*) filter (where verdict = 'fails') as n_fails,
        count(*) filter (where verdict = 'unclear') as n_unclear,
        count(*) filter (where verdict = 'holds') as n_holds
    from findings
    where is_binding
    group by run_id
)

select
    counted.run_id,
    setting.profile,
    case
        when counted.n_fails > 0 then 'fails'
        when counted.n_unclear > 0 then 'unclear'
        else 'holds'
    end as verdict,
    counted.n_fails,
    counted.n_unclear,
    counted.n_holds
from counted
inner join stored_ratio_settings as setting on counted.run_id = setting.run_id;
