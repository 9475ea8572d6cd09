-- Each stratum's equalization factor.
select
    stratum,
    n_sales,
    median_ratio,
    factor,
    factor_low,
    factor_high,
    is_adequate,
    assessment_level,
    profile,
    edition,
    n_parcels,
    assessed_value,
    market_value,
    count(*) over () as n_in_all
from equalization
where run_id = $run_id
order by subgroup_no, stratum
limit 100;
