-- The groups with a failure that does not just repeat one of the whole, from the worst. Value bands
-- that are out of level repeat a failure of equity.
with whole as (
    select statistic from findings
    where run_id = $run_id and topic = 'ratio' and kind = 'all' and verdict = 'fails'
)

select
    subgroups.kind,
    subgroups.dimension,
    subgroups.subgroup,
    part.statistic,
    part.estimate
from group_findings as part
inner join subgroups on part.run_id = subgroups.run_id and part.subgroup_no = subgroups.subgroup_no
where
    part.run_id = $run_id
    and part.topic = 'ratio'
    and part.verdict = 'fails'
    and not exists (
        select 1 from whole
        where
            case
                when
                    part.statistic in ($equity_statistics)
                    or (part.statistic = 'median_ratio' and subgroups.kind = 'value_band')
                    then whole.statistic in ($equity_statistics)
                else part.statistic <> 'median_ratio' and whole.statistic = part.statistic
            end
    )
qualify
    row_number() over (partition by part.subgroup_no order by part.excess desc, part.statistic asc)
    = 1
order by part.excess desc, part.subgroup_no asc;
