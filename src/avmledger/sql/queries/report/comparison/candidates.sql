-- Every candidate that was tried, from the highest validation score.
select
    model,
    params,
    cv_mean,
    cv_variance,
    failure,
    count(*) over () as n_in_all
from candidates
where comparison_id = $comparison_id
order by cv_mean desc nulls last, candidate_no asc
limit 500;
