-- The coverage in each split of a regime, against the band that chance allows. Splits that go
-- forward in time have the date of their first test sale.
with dated as (
    select
        split_no,
        first_sold_on
    from split_dates
    where run_id = $run_id and role = 'test' and regime = 'forward' and $regime = 'forward'
)

select
    band.split_no,
    dated.first_sold_on,
    band.n_intervals,
    band.coverage,
    band.band_low,
    band.band_high,
    band.coverage < band.band_low - 1e-9 as is_under_band,
    count(case when is_under_band then 1 end) over () as n_under_band,
    count(*) over () as n_in_all
from split_bands as band
left join dated on band.split_no = dated.split_no
where band.run_id = $run_id and band.regime = $regime
order by band.split_no
limit 120;
