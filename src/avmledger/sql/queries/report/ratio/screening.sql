-- What setting sales aside did to the figures.
select
    step,
    n_sales,
    price_sum,
    median_ratio,
    cod,
    prd
from screening
where run_id = $run_id
order by step_no;
