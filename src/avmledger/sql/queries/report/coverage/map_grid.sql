-- The grid of the map of misses: a cell's sides in degrees, which make it square on the ground, the
-- map's limits, and the shares of misses that part its shades. No row if there is nothing to map.
with extent as (
    -- Files write an unknown place as zeros, and a few stray points would shrink the rest to a dot.
    select
        count(*) as n_sales,
        quantile_disc($latitude, 0.002) as south,
        quantile_disc($latitude, 0.998) as north,
        quantile_disc($longitude, 0.002) as west,
        quantile_disc($longitude, 0.998) as east
    from $sales
    where abs($latitude) < 85 and abs($longitude) <= 180 and ($latitude <> 0 or $longitude <> 0)
),

sized as (
    select
        *,
        cos(radians((south + north) / 2)) as shrink,
        greatest(north - south, (east - west) * shrink)
        / least(greatest(sqrt(n_sales) / 2, 6), 24) as side
    from extent
)

select
    printf('%.2g', side)::double as cell_north,
    printf('%.2g', side / shrink)::double as cell_east,
    cell_north * 111.2 as cell_km,
    greatest(2, 2 - floor(log10(cell_north)))::integer as n_decimals,
    printf('%.8g', south - 2 * cell_north)::double as south_limit,
    printf('%.8g', north + 2 * cell_north)::double as north_limit,
    printf('%.8g', west - 2 * cell_east)::double as west_limit,
    printf('%.8g', east + 2 * cell_east)::double as east_limit,
    round(1 - $level + 0.5 * least(1 - $level, $level / 3), 9) as pale_up_to,
    round(1 - $level + 2 * least(1 - $level, $level / 3), 9) as dark_above
from sized
where side > 0;
