-- The coverage in each split of a regime, against the band that chance allows.
select
    split_no,
    n_intervals,
    coverage,
    band_low,
    band_high,
    coverage < band_low - 1e-9 as is_under_band,
    count(*) filter (where is_under_band) over () as n_under_band,
    count(*) over () as n_in_all
from split_bands
where run_id = $run_id and regime = $regime
order by split_no
limit 120;
