-- Each run's coverage in bands of value, which all the runs share.
select
    run_id,
    band,
    above,
    up_to,
    count(*) as n_sales,
    avg(coverage) as coverage
from $compared_sales
where coverage is not null
group by run_id, band, above, up_to
order by run_id, band;
