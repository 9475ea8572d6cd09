-- One row per pair of the runs, and sale that they are compared on, with each run's figures for it.
-- Runs that share at least half of the smaller one's sales are paired, on those sales alone. Other
-- runs, or all if `may_pair` is false, are independent samples, and each row has one side.
-- noqa: disable=RF02,AM04
with sale as materialized (select * from $compared_sales),

sizes as (
    select
        run_id,
        count(*) as n_sales
    from sale
    group by run_id
),

shared as (
    select
        one.run_id as run_a,
        other.run_id as run_b,
        count(*) as n_common
    from sale as one
    inner join sale as other on one.sale_key = other.sale_key and one.run_id <> other.run_id
    group by one.run_id, other.run_id
),

pairs as (
    select
        one.run_id as run_a,
        other.run_id as run_b,
        one.n_sales as n_sales_a,
        other.n_sales as n_sales_b,
        coalesce(shared.n_common, 0) as n_shared,
        $may_pair and 2 * n_shared >= least(n_sales_a, n_sales_b) as is_paired
    from sizes as one
    inner join sizes as other
        on list_position([$run_ids], one.run_id) < list_position([$run_ids], other.run_id)
    left join shared on one.run_id = shared.run_a and other.run_id = shared.run_b
)

select
    pairs.*,
    one as a,
    other as b
from pairs
inner join sale as one on pairs.run_a = one.run_id
inner join sale as other on pairs.run_b = other.run_id and one.sale_key = other.sale_key
where pairs.is_paired
union all
select
    pairs.*,
    case when sale.run_id = pairs.run_a then sale end as a,
    case when sale.run_id = pairs.run_b then sale end as b
from pairs
inner join sale on sale.run_id in (pairs.run_a, pairs.run_b)
where not pairs.is_paired;
