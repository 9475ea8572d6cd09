-- The calibration sales of a live split, in order.
select
    sale_no,
    group_no,
    valuation,
    base_low,
    base_high,
    spread
from calibration_scores
where run_id = $run_id and split_no = $split_no
order by sale_no;
