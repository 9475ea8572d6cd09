-- For two rolls, one row per group and statistic: the second's trimmed figure less the first's. The
-- two are taken as independent, which errs on the safe side if they share sales. The tests of all
-- the sales share a 0.5% chance of any false claim, and those of groups another (Bonferroni).
-- noqa: disable=RF02
with measured as (
    select
        study.run_id,
        subgroups.kind,
        subgroups.dimension,
        subgroups.subgroup,
        study.statistic,
        study.n_sales,
        study.value,
        (study.ci_high - study.ci_low) / 2 / normal_quantile((1 + setting.confidence) / 2) as error
    from ratio_statistics('verdicts') as study
    inner join subgroups
        on study.run_id = subgroups.run_id and study.subgroup_no = subgroups.subgroup_no
    inner join stored_ratio_settings as setting on study.run_id = setting.run_id
    where
        study.run_id between least($run_a, $run_b) and greatest($run_a, $run_b)
        and study.run_id in ($run_a, $run_b)
        and study.statistic in ('median_ratio', 'cod', 'prd', 'prb')
        and subgroups.kind in ('all', 'column', 'joined')
),

paired as (
    select
        one.kind,
        one.dimension,
        one.subgroup,
        one.statistic,
        one.n_sales as n_a,
        other.n_sales as n_b,
        one.value as value_a,
        other.value as value_b,
        other.value - one.value as difference,
        case when least(n_a, n_b) >= 30 then sqrt(pow(one.error, 2) + pow(other.error, 2)) end
            as standard_error,
        1 - 0.0025 / greatest(count(standard_error) over (partition by one.kind = 'all'), 1) as p
    from measured as one
    inner join measured as other
        on
            lower(one.dimension) = lower(other.dimension)
            and one.subgroup = other.subgroup
            and one.statistic = other.statistic
    where one.run_id = $run_a and other.run_id = $run_b
),

-- A median's interval rests on the few ratios around it, so its own error counts for much.
bounded as (
    select
        * exclude (p),
        standard_error * t_quantile(p, normal_quantile(p), (4 * sqrt(least(n_a, n_b)))::integer)
            as margin
    from paired
)

select
    * exclude (margin),
    difference - margin as ci_low,
    difference + margin as ci_high,
    coalesce(abs(difference) > margin + 1e-9, false) as is_significant,
    case when margin is null then 'too_few_sales' end as reason
from bounded
order by
    kind <> 'all',
    dimension,
    subgroup,
    list_position(['median_ratio', 'cod', 'prd', 'prb'], statistic);
