-- One row per subgroup and month of sale, and one with no month for all time: how the bounded
-- intervals that were issued did against the sales that followed.
create view live_coverage as
with counted as (
    select
        run_id,
        subgroup_no,
        date_trunc('month', sold_on)::date as month,
        count(*) as n_sales,
        count(*) filter (where covered) as n_covered,
        count(*) filter (where is_above) as n_above
    from monitored_sales()
    group by run_id, subgroup_no, rollup (month)
)

select
    counted.run_id,
    subgroup.dimension,
    subgroup.subgroup,
    counted.month,
    counted.n_sales,
    counted.n_covered / counted.n_sales as coverage,
    counted.n_above,
    counted.n_sales - counted.n_covered - counted.n_above as n_below,
    subgroup.kind,
    counted.subgroup_no
from counted
inner join stored_subgroups as subgroup
    on counted.run_id = subgroup.run_id and counted.subgroup_no = subgroup.subgroup_no;
