-- The findings on sales chasing. A group has one only if it is settled, so that a thin town's
-- level, uniformity and equity can still hold.
create view chasing_findings as
with placed as (
    select
        test.*,
        subgroups.kind,
        subgroups.subgroup_no,
        standard.false_alarm_rate,
        standard.share_margin,
        least(test.n_suspects, test.n_others) >= standard.min_sales as is_adequate,
        count(*) over (partition by test.run_id, subgroups.subgroup_no = 0) as n_tests
    from sales_chasing as test
    inner join subgroups
        on
            test.run_id = subgroups.run_id
            and test.dimension = subgroups.dimension
            and test.subgroup = subgroups.subgroup
    inner join run_standards as standard on test.run_id = standard.run_id
),

tested as (
    select
        *,
        is_adequate and z > refuting_z(false_alarm_rate, n_tests) as is_refuted,
        normal_quantile(0.95) * standard_error as margin,
        doubt(is_adequate, chance, chance - margin, chance + margin, null, max_chance, share_margin)
            as doubt
    from placed
)

select
    run_id,
    'supplied' as regime,
    'ratio' as topic,
    'chasing_' || test as statistic,
    dimension,
    subgroup,
    n_suspects as n_sales,
    chance as estimate,
    chance - margin as ci_low,
    chance + margin as ci_high,
    verdict_given(is_refuted, doubt) as verdict,
    kind,
    subgroup_no,
    'screen' as role,
    max_chance as range_high,
    case when not is_refuted then doubt end as reason
from tested
where subgroup_no = 0 or is_refuted or doubt is null;
