-- One row per run and step of screening: what setting sales aside did to the figures. The lots of
-- deeds are at their prices as filed, with no time adjustment.
create view screening as
with stacked as (
    select
        run_id,
        price,
        valuation,
        unnest(case when trim_no is null then [1, 2, 3] else [1, 2] end) as step_no
    from ratio_sales('split')
    union all
    select
        run_id,
        price,
        valuation,
        1 as step_no
    from stored_deed_lots
    where valuation > 0
),

centred as (
    select
        *,
        valuation / price as ratio,
        median(valuation / price) over (partition by run_id, step_no) as median_ratio
    from stacked
)

select
    run_id,
    step_no,
    ['as_filed', 'without_deeds', 'trimmed'][step_no] as step,
    count(*) as n_sales,
    -- Rounding hides the order in which the cores happened to add.
    round(sum(price), 2) as price_sum,
    median_ratio,
    round(100 * avg(abs(ratio / median_ratio - 1)), 8) as cod,
    round(avg(ratio) / (sum(valuation) / sum(price)), 10) as prd
from centred
group by run_id, step_no, median_ratio;
