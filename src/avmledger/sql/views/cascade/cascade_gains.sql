-- One row per cascade: its PPE10 against that of one order everywhere. Each sale follows orders
-- that were chosen without its fold, so no sale vouches for an order that it helped to choose.
create view cascade_gains as
with followed as (
    select
        hit.cascade_id,
        hit.unit_no,
        arg_min(hit.is_close, own.position)::integer as by_cell,
        arg_min(hit.is_close, overall.position)::integer as by_one_order
    from cascade_hits() as hit
    inner join stored_cascade_ranks as own
        on
            hit.cascade_id = own.cascade_id and hit.fold = own.fold
            and hit.cell_no = own.cell_no and hit.run_id = own.run_id
    inner join stored_cascade_ranks as overall
        on
            hit.cascade_id = overall.cascade_id and hit.fold = overall.fold
            and overall.cell_no = 0 and hit.run_id = overall.run_id
    group by hit.cascade_id, hit.unit_no, hit.sale_no
),

units as (
    select
        cascade_id,
        count(*) as n_sales,
        sum(by_cell) as n_by_cell,
        sum(by_one_order) as n_by_one_order
    from followed
    group by cascade_id, unit_no
),

measured as (
    select
        cascade_id,
        sum(n_sales)::bigint as n_hits,
        sum(n_by_cell) / n_hits as ppe10,
        sum(n_by_one_order) / n_hits as one_order_ppe10,
        -- Each fold helps to choose the others' orders, which can double the variance.
        normal_quantile(0.975) * sqrt(2 * sum(pow(n_by_cell - n_by_one_order, 2))) / n_hits
            as margin
    from units
    group by cascade_id
),

submitted as (
    select
        cascade_id,
        count(*) as n_submitted
    from stored_cascade_sales
    group by cascade_id
)

select
    measured.cascade_id,
    submitted.n_submitted,
    measured.n_hits,
    measured.n_hits / submitted.n_submitted as hit_rate,
    measured.ppe10,
    measured.one_order_ppe10,
    measured.ppe10 - measured.one_order_ppe10 as gain,
    gain - measured.margin as ci_low,
    gain + measured.margin as ci_high,
    ci_low > 0 as is_significant
from measured
inner join submitted on measured.cascade_id = submitted.cascade_id;
