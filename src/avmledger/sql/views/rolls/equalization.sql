-- For supplied figures, one row per stratum, or one for all without strata: the factor that would
-- bring its trimmed median ratio to the target and, given the roll, what its parcels are worth.
create view equalization as
with strata as (
    select
        run.run_id,
        case when own.run_id is null then 0 else own.subgroup_no end as subgroup_no,
        coalesce(own.stratum, 'all') as stratum,
        coalesce(own.profile, profile.profile) as profile,
        coalesce(own.edition, profile.edition) as edition,
        coalesce(own.assessment_level, run.assessment_level) as assessment_level,
        coalesce(own.dimension, 'all') as dimension
    from stored_runs as run
    inner join run_profiles as profile on run.run_id = profile.run_id
    left join stored_strata as own on run.run_id = own.run_id
    where run.model = 'supplied'
),

levels as (
    select * from ratio_statistics('strata')
    where statistic = 'median_ratio' and regime = 'supplied'
),

totals as (
    select
        parcel.run_id,
        cell.dimension,
        cell.subgroup,
        count(*) as n_parcels,
        sum(parcel.valuation) as total_value
    from stored_parcels as parcel
    inner join stored_roll_cells as cell
        on parcel.run_id = cell.run_id and parcel.cell_no = cell.cell_no
    group by all
)

select
    strata.run_id,
    strata.stratum,
    coalesce(levels.n_sales, 0) as n_sales,
    levels.value as median_ratio,
    standard.target / levels.value as factor,
    levels.ci_low,
    levels.ci_high,
    standard.target / levels.ci_high as factor_low,
    standard.target / levels.ci_low as factor_high,
    coalesce(levels.n_sales >= standard.min_sales, false) as is_adequate,
    strata.profile,
    strata.edition,
    strata.assessment_level,
    totals.n_parcels,
    totals.total_value * strata.assessment_level as assessed_value,
    totals.total_value,
    totals.total_value / levels.value as market_value,
    strata.subgroup_no
from strata
inner join run_standards as standard on strata.run_id = standard.run_id
left join levels on strata.run_id = levels.run_id and strata.subgroup_no = levels.subgroup_no
left join totals
    on
        strata.run_id = totals.run_id
        and strata.dimension = totals.dimension
        and strata.stratum = totals.subgroup;
