-- What each limit on the FSD or the confidence score keeps, from the strictest.
select
    measure,
    cutoff,
    n_sales,
    hit_rate,
    ppe10,
    right_tail
from cutoffs
where run_id = $run_id and n_sales > 0
order by measure, case when measure = 'fsd' then cutoff else -cutoff end;
