-- One row per split and subgroup: the errors (valuation − price) / price, as vendors quote them.
create view accuracy as
with errors as (
    select
        run_id,
        regime,
        split_no,
        subgroup_no,
        (valuation - price) / price as error
    from subgroup_sales
),

measured as (
    select
        run_id,
        regime,
        split_no,
        subgroup_no,
        count(*) as n_sales,
        avg(error) as mean_error,
        median(error) as median_error,
        median(abs(error)) as mdape,
        -- The margin keeps an error of exactly 10% or 20% on the inside.
        avg((abs(error) <= 0.1 + 1e-12)::double) as ppe10,
        avg((abs(error) <= 0.2 + 1e-12)::double) as ppe20,
        avg((error > 0.2 + 1e-12)::double) as right_tail
    from errors
    group by run_id, regime, split_no, subgroup_no
),

unvalued as (
    select
        claim.run_id,
        unnest(list_append(coalesce(list(member.subgroup_no), []), 0)) as subgroup_no
    from stored_claims as claim
    left join stored_members as member
        on claim.run_id = member.run_id and claim.sale_no = member.sale_no
    where claim.valuation is null
    group by claim.run_id, claim.sale_no
),

unvalued_counts as (
    select
        run_id,
        subgroup_no,
        count(*) as n_sales
    from unvalued
    group by run_id, subgroup_no
)

select
    measured.run_id,
    measured.regime,
    measured.split_no,
    subgroups.dimension,
    subgroups.subgroup,
    measured.n_sales,
    case
        when measured.regime in ('supplied', 'unadjusted')
            then measured.n_sales / (measured.n_sales + coalesce(missed.n_sales, 0))
    end as hit_rate,
    measured.mean_error,
    measured.median_error,
    measured.mdape,
    measured.ppe10,
    measured.ppe20,
    measured.right_tail,
    subgroups.kind,
    measured.subgroup_no
from measured
inner join subgroups
    on measured.run_id = subgroups.run_id and measured.subgroup_no = subgroups.subgroup_no
left join unvalued_counts as missed
    on measured.run_id = missed.run_id and measured.subgroup_no = missed.subgroup_no;
