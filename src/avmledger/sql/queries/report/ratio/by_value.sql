-- The trimmed ratios in up to 20 equal bins of value, with at least 15 sales in each. Value is
-- midway between price and rescaled valuation: either alone would tilt the line.
with ratios as (
    select
        sale_no,
        valuation / price as ratio,
        (price + valuation / median(valuation / price) over ()) / 2 as value,
        least(20, count(*) over () // 15) as n_bins
    from judged_sales
    where
        run_id = $run_id
        and valuation > 0
        and sale_no not in (
            select trimmed.sale_no from trimmed_sales as trimmed
            where trimmed.run_id = $run_id
        )
),

binned as (
    select
        *,
        ntile(n_bins) over (order by value, sale_no) as bin
    from ratios
    where n_bins >= 2
)

select
    count(*) as n_sales,
    median(value) as value,
    median(ratio) as median_ratio,
    quantile_cont(ratio, 0.25) as lower_quartile,
    quantile_cont(ratio, 0.75) as upper_quartile
from binned
group by bin
order by bin;
