-- One row per grouping, those that the user named first, with the counts of its groups' verdicts.
-- Each regime has value bands of its own, and so a row.
select
    kind,
    dimension,
    only_regime,
    min(subgroup_no) as first_no,
    count(*) as n_groups,
    bool_and(reason is not distinct from 'nothing_binds') as is_unchecked,
    count(*) filter (where verdict = 'fails') as n_failing,
    count(*) filter (where verdict = 'unclear') as n_unclear,
    count(*) filter (where verdict = 'holds') as n_holding,
    count(*) filter (where verdict <> 'fails' and n_other_fails > 0) as n_others,
    sum(n_sales) filter (where verdict = 'unclear') / greatest(sum(n_sales), 1) as unclear_share,
    sum(n_fails)::bigint as n_failing_findings
from group_verdicts
where run_id = $run_id
group by kind, dimension, only_regime
order by
    list_position(['value_band', 'stated_fsd', 'stated_confidence', 'period', 'segment'], kind)
    nulls first,
    first_no;
