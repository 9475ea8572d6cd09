-- The findings on sales chasing. A group has one only if it is settled, so that a thin town's
-- level, uniformity and equity can still hold.
create view chasing_findings as
with tested as (
    select
        test.*,
        subgroups.kind,
        subgroups.subgroup_no,
        least(test.n_suspects, test.n_others) >= standard.min_sales as is_adequate,
        is_adequate and test.z > refuting_z(
            standard.false_alarm_rate,
            count(*) over (partition by test.run_id, subgroups.subgroup_no = 0)
        ) as is_refuted,
        normal_quantile(0.95) * test.standard_error as margin,
        doubt(
            is_adequate, test.chance, test.chance - margin, test.chance + margin, null,
            test.max_chance, standard.share_margin
        ) as doubt
    from sales_chasing as test
    inner join subgroups
        on
            test.run_id = subgroups.run_id
            and test.dimension = subgroups.dimension
            and test.subgroup = subgroups.subgroup
    inner join run_standards as standard on test.run_id = standard.run_id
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
