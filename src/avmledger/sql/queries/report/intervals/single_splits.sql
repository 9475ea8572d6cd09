-- The coverage in regimes that have one split, against the band that chance allows.
select
    regime,
    n_intervals,
    coverage,
    band_low,
    band_high
from split_bands
where run_id = $run_id and regime in ($regimes)
order by regime;
