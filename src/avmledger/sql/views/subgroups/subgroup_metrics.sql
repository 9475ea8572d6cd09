-- One row per subgroup in a regime. Each sale counts once, however many splits tested it.
create view subgroup_metrics as
with results as materialized (
    select * from sale_results
),

placed as (
    select
        *,
        0 as subgroup_no
    from results
    union all
    select
        results.*,
        member.subgroup_no
    from results
    inner join stored_members as member
        on results.run_id = member.run_id and results.sale_no = member.sale_no
),

measured as (
    select
        run_id,
        regime,
        subgroup_no,
        count(*) as n_sales,
        count(miss_rate) as n_intervals,
        avg(miss_rate) as miss_rate,
        avg(above_rate) as above_rate,
        avg(below_rate) as below_rate,
        avg(unbounded_rate) as unbounded_rate,
        avg(mean_width) as mean_width,
        avg(mae) as mae,
        avg(expected_rate) as expected_rate,
        avg(dispersion) as dispersion
    from placed
    group by run_id, regime, subgroup_no
)

select
    measured.run_id,
    measured.regime,
    subgroups.dimension,
    subgroups.subgroup,
    measured.n_sales,
    1 - measured.miss_rate as coverage,
    measured.mean_width,
    measured.mae,
    measured.above_rate,
    measured.below_rate,
    measured.unbounded_rate,
    measured.n_intervals,
    measured.expected_rate,
    measured.dispersion,
    subgroups.kind,
    measured.subgroup_no
from measured
inner join subgroups
    on measured.run_id = subgroups.run_id and measured.subgroup_no = subgroups.subgroup_no
where coalesce(subgroups.only_regime, measured.regime) = measured.regime;
