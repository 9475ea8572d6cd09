-- One row per split and subgroup: the errors (valuation − price) / price, as vendors quote them.
-- A group in which a supplier valued nothing has a row too.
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
    union all by name
    select
        hits.run_id,
        split.regime,
        split.split_no,
        hits.subgroup_no,
        hits.n_submitted,
        hits.hit_rate
    from hit_rates as hits
    inner join stored_splits as split on hits.run_id = split.run_id
    where split.regime in ('supplied', 'unadjusted')
)

select
    measured.run_id,
    measured.regime,
    measured.split_no,
    subgroups.dimension,
    subgroups.subgroup,
    coalesce(max(measured.n_sales), 0) as n_sales,
    max(measured.hit_rate) as hit_rate,
    max(measured.mean_error) as mean_error,
    max(measured.median_error) as median_error,
    max(measured.mdape) as mdape,
    max(measured.ppe10) as ppe10,
    max(measured.ppe20) as ppe20,
    max(measured.right_tail) as right_tail,
    subgroups.kind,
    measured.subgroup_no,
    max(measured.n_submitted) as n_submitted
from measured
inner join subgroups
    on measured.run_id = subgroups.run_id and measured.subgroup_no = subgroups.subgroup_no
group by all;
