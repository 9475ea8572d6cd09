-- The failures of groups that do not just repeat one of the whole, from the largest group. Value
-- bands that are out of level repeat a failure of equity.
with failing as (
    select * from findings
    where run_id = $run_id and topic = 'ratio' and verdict = 'fails'
)

select
    part.kind,
    part.dimension,
    part.subgroup,
    part.statistic,
    part.estimate
from failing as part
where
    part.kind <> 'all'
    and not exists (
        select 1 from failing as whole
        where
            whole.kind = 'all'
            and case
                when part.statistic = 'cod' then whole.statistic = 'cod'
                else part.kind = 'value_band' and whole.statistic in ($equity_statistics)
            end
    )
order by part.n_sales desc, part.subgroup_no asc, part.statistic asc;
