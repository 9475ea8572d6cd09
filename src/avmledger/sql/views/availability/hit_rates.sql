-- For supplied figures, one row per subgroup: the share of its submitted sales that were valued.
-- Value bands, FSD bands and segments hold only valued sales, so they have no row.
create view hit_rates as
with placed as (
    select
        run_id,
        0 as subgroup_no,
        valuation
    from stored_claims
    union all
    select
        claim.run_id,
        member.subgroup_no,
        claim.valuation
    from stored_claims as claim
    inner join stored_members as member
        on claim.run_id = member.run_id and claim.sale_no = member.sale_no
),

counted as (
    select
        run_id,
        subgroup_no,
        count(*) as n_submitted,
        count(valuation) as n_valued
    from placed
    group by run_id, subgroup_no
)

select
    counted.run_id,
    subgroup.dimension,
    subgroup.subgroup,
    counted.n_submitted,
    counted.n_valued,
    counted.n_valued / counted.n_submitted as hit_rate,
    subgroup.kind,
    counted.subgroup_no
from counted
inner join stored_subgroups as subgroup
    on counted.run_id = subgroup.run_id and counted.subgroup_no = subgroup.subgroup_no
where subgroup.only_regime is null;
