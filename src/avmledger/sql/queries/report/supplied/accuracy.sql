-- The accuracy of supplied valuations over all sales, with and without any time adjustment.
select
    regime,
    hit_rate,
    mean_error,
    median_error,
    mdape,
    ppe10,
    ppe20,
    right_tail
from accuracy
where run_id = $run_id and regime in ('supplied', 'unadjusted') and subgroup_no = 0
order by regime;
