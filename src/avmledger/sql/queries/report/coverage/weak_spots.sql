-- The failing groups that are news. Those of one dimension share a spot_no, and the dimension with
-- the most misses beyond its promise comes first.
with failing as (
    select
        *,
        round(n_sales * ($level - coverage), 6) as excess_misses
    from coverage_tests
    where run_id = $run_id and verdict = 'fails' and regime in ($regimes)
),

members as not materialized (
    select
        failing.regime,
        failing.kind,
        failing.subgroup_no,
        member.sale_no
    from subgroup_members as member
    inner join failing using (run_id, subgroup_no)
),

-- The sales of each segment that lie in a named group that fails too.
shared as (
    select
        segment.regime,
        segment.subgroup_no,
        count(distinct segment.sale_no) as n_sales
    from members as segment
    inner join members as other using (regime, sale_no)
    where segment.kind = 'segment' and other.kind <> 'segment'
    group by segment.regime, segment.subgroup_no
),

news as (
    select
        test.*,
        max(test.excess_misses) over (partition by test.kind, test.dimension) as most_excess,
        min(test.subgroup_no) over (partition by test.kind, test.dimension) as first_no
    from failing as test
    left join failing as whole on test.regime = whole.regime and whole.kind = 'all'
    left join shared on test.regime = shared.regime and test.subgroup_no = shared.subgroup_no
    where
        test.kind <> 'all'
        -- Where the whole fails, a group is news only if it is worse still.
        and (whole.ci_low is null or test.ci_high < whole.ci_low)
        and coalesce(shared.n_sales, 0) <= test.n_sales / 2
)

select
    dense_rank() over (order by news.kind = 'segment' asc, news.most_excess desc, news.first_no asc)
        as spot_no,
    news.regime,
    news.kind,
    news.dimension,
    news.subgroup,
    subgroups.above,
    subgroups.up_to,
    news.n_sales,
    news.coverage,
    news.above_rate,
    news.below_rate
from news
inner join subgroups using (run_id, subgroup_no)
order by
    spot_no asc, news.regime <> $regime asc, news.excess_misses desc, news.subgroup_no asc,
    news.regime asc;
