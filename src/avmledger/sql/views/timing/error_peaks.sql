-- For supplied figures, one row per run: the sharpest peak in the errors. Honest errors are nearly
-- flat over a few points, and copies pile up. Bands of ±1% and ±2% are tried around every constant
-- factor within 15%, for values against prices, values against time-adjusted prices, and the
-- middles and ends of ranges against prices.
create view error_peaks as
with valued as (
    select
        claim.run_id,
        claim.valuation,
        list({
            'price': sale.price,
            'moved': sale.price * claim.time_factor,
            'low': claim.lower_bound,
            'high': claim.upper_bound,
            -- Evenly spread over ±0.5, and the same every time.
            'jitter': claim.sale_no * 0.6180339887498949::double % 1 - 0.5
        }) as sales
    from stored_claims as claim
    inner join stored_runs as run on claim.run_id = run.run_id
    inner join stored_sales as sale
        on run.dataset_id = sale.dataset_id and claim.sale_no = sale.sale_no
    where claim.valuation is not null
    group by claim.run_id, claim.valuation
),

-- Round values meet round prices by chance, so equal values are spread over their rounding unit.
stepped as (
    select
        *,
        case
            when len(sales) > 1
                then least(
                    valuation - lag(valuation) over by_value,
                    lead(valuation) over by_value - valuation
                )
        end as unit
    from valued
    window by_value as (partition by run_id order by valuation)
),

spread_out as (
    select
        run_id,
        valuation,
        coalesce(unit, 0) as unit,
        unnest(sales, recursive := true) -- noqa: AL03
    from stepped
),

-- So are the ends of a range, over the unit that both are rounded to.
offsets as (
    select
        *,
        unit * jitter as shift,
        gcd(try_cast(100 * low as bigint), try_cast(100 * high as bigint)) * jitter / 100
            as end_shift
    from spread_out
),

ratios as (
    select
        run_id,
        unnest([0, 1, 2, 3, 4]) as pairing,
        unnest([
            (valuation + shift) / price, (valuation + shift) / moved,
            ((low + high) / 2 + shift) / price, (low + end_shift) / price,
            (high + end_shift) / price
        ]) as ratio
    from offsets
),

binned as (
    select
        run_id,
        pairing,
        floor(200 * ln(ratio))::integer as bin,
        count(*) as n
    from ratios
    where ratio > 0 and isfinite(ratio)
    group by all
    union all
    -- The band at the price itself is measured even if this bin is empty.
    select
        run_id,
        0 as pairing,
        0 as bin,
        0 as n
    from stored_runs
    where model = 'supplied'
),

banded as (
    select
        run_id,
        pairing,
        bin,
        sum(n) filter (where pairing = 0) over (partition by run_id) as n_all,
        sum(n) over (by_bin range between 2 preceding and 1 following) as within_1,
        sum(n) over (by_bin range between 4 preceding and 3 following) as within_2,
        sum(n) over (by_bin range between 8 preceding and 7 following) as within_4
    from binned
    window by_bin as (partition by run_id, pairing order by bin)
),

peaks as (
    select
        banded.*,
        standard.max_copy_ratio / (1 + standard.max_copy_ratio) as max_inside,
        unnest([banded.pairing = 0 and banded.bin = 0, false]) as is_at_price,
        unnest([banded.within_1, banded.within_2]) as n_near,
        unnest([banded.within_2, banded.within_4]) as n_around
    from banded
    inner join run_standards as standard on banded.run_id = standard.run_id
    where abs(banded.bin) <= 30 and banded.n_all > 0
),

scored as (
    select
        *,
        excess_z(n_near / greatest(n_around, 1), greatest(n_around, 1), max_inside) as z,
        -- Of so many bands some are full by chance, and like flats at one price fill others.
        case
            when is_at_price or (z > 2 and (n_near >= 0.1 * n_all or (pairing > 2 and bin = 0)))
                then z
        end as sharpness
    from peaks
)

select
    run_id,
    max(within_1 / n_all) as near_share,
    max(within_2 / n_all) as close_share,
    arg_max(n_near, sharpness)::bigint as n_near,
    arg_max(n_around, sharpness)::bigint as n_around
from scored
group by run_id;
