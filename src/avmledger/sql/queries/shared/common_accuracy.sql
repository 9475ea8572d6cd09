-- One row per run and value band, with band 0 for the whole: its errors on the sales that all these
-- runs valued. If they share under half of the smallest run's sales, each keeps its own.
with sale as materialized (
    select
        run_id,
        sale_key,
        band,
        above,
        up_to,
        hit_rate,
        error,
        absolute_error,
        ppe10,
        right_tail
    from $compared_sales
),

shared as (
    select
        sale_key,
        count(error) = len([$run_ids]) as is_valued_by_all
    from sale
    group by sale_key
    having count(*) = len([$run_ids])
),

overlap as (
    select
        2 * (select count(*) from shared) >= min(count(*)) over ()
        and (select bool_or(shared.is_valued_by_all) from shared) as is_common
    from sale
    group by run_id
    order by run_id
    limit 1
),

counted as (
    select
        sale.*,
        overlap.is_common,
        sale.error is not null and (not overlap.is_common or shared.is_valued_by_all)
            as is_counted
    from sale
    cross join overlap
    left join shared on sale.sale_key = shared.sale_key
    where not overlap.is_common or shared.sale_key is not null
)

select
    run_id,
    is_common,
    case when grouping(band) = 1 then 0 else band end as band,
    above,
    up_to,
    count(*) filter (where is_counted) as n_sales,
    case when grouping(band) = 1 then avg(hit_rate) end as hit_rate,
    avg(ppe10) filter (where is_counted) as ppe10,
    median(absolute_error) filter (where is_counted) as mdape,
    median(error) filter (where is_counted) as median_error,
    avg(right_tail) filter (where is_counted) as right_tail
from counted
group by grouping sets ((run_id, is_common), (run_id, is_common, band, above, up_to))
having n_sales > 0;
