-- The measures of equity across values that share the worst verdict among them.
select
    topic,
    statistic,
    estimate,
    verdict,
    case statistic when 'prd' then estimate > 1 when 'mki' then estimate < 1 else estimate < 0 end
        as is_regressive,
    count(*) over () as n_measures
from findings
where
    run_id = $run_id
    and topic = 'ratio'
    and kind = 'all'
    and statistic in ($statistics)
    and estimate is not null
qualify rank() over (order by verdict <> 'fails', verdict <> 'unclear') = 1
order by list_position([$statistics], statistic);
