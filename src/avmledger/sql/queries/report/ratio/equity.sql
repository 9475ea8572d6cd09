-- The measures of equity across values, from the worst verdict, and which way each one leans.
select
    statistic,
    verdict,
    is_binding,
    estimate not between range_low and range_high as is_outside,
    case statistic when 'prd' then estimate > 1 when 'mki' then estimate < 1 else estimate < 0 end
        as is_regressive
from findings
where
    run_id = $run_id
    and topic = 'ratio'
    and kind = 'all'
    and statistic in ($statistics)
    and estimate is not null
order by severity desc, list_position([$statistics], statistic) asc;
