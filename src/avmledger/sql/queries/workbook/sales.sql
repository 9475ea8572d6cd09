-- Every sale of a run, valued or not, in the file's order.
with judged as (
    select * from judged_sales
    where run_id = $run_id
),

claimed as (
    select * from claims
    where run_id = $run_id
),

results as (
    select * from sale_results
    where run_id = $run_id and regime = $regime
)

select
    sales.property_id,
    sales.source_row,
    sales.sold_on,
    sales.price,
    sales.price * claimed.time_factor as adjusted_price,
    judged.valuation,
    judged.valuation / judged.price as ratio,
    claimed.valued_on,
    claimed.fsd,
    claimed.confidence,
    claimed.lower_bound,
    claimed.upper_bound,
    case
        when claimed.state = 'range' then if(results.miss_rate = 0, 'yes', 'no')
    end as is_covered,
    results.n_tests,
    1 - results.miss_rate as coverage,
    claimed.state,
    claimed.supplier_row
from sales
left join judged on sales.sale_no = judged.sale_no
left join claimed on sales.sale_no = claimed.sale_no
left join results on sales.sale_no = results.sale_no
where sales.dataset_id = $dataset_id
order by sales.sale_no;
