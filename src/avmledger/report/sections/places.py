"""The map of misses, for sales that have coordinates."""

import math
import re
from functools import partial

from avmledger.ledger.connection import quoted
from avmledger.report.audited import Audited
from avmledger.report.blocks import Column, Figure
from avmledger.report.charts import sales as charts
from avmledger.report.columns import SALES
from avmledger.wording import counted, percent, promised

_NAMES = ({"lat", "latitude"}, {"lon", "long", "lng", "longitude"})
_CELLS_ACROSS = (6, 24)
_KM_IN_A_DEGREE = 111.2


def coordinates(audit: Audited) -> tuple[str, str] | None:
    """The stored columns that hold latitude and longitude, going by their names."""
    types = audit.reader.stored_column_types(audit.dataset["table_name"])
    numbers = [name for name, kind in types.items() if kind in ("double", "bigint", "integer")]
    north, east = (
        next((name for name in numbers if words & {*re.findall("[a-z]+", name.lower())}), None)
        for words in _NAMES
    )
    return (north, east) if north and east and north != east else None


def miss_map(audit: Audited) -> Figure | None:
    names = coordinates(audit)
    if names is None:
        return None
    north, east = (f"place.{quoted(name)}" for name in names)
    table = f"{quoted(audit.dataset['table_name'])} as place"
    # Files write an unknown place as zeros, and a few stray points would shrink the rest to a dot.
    [extent] = audit.ask(f"""
        select count(*) as n_sales,
            quantile_disc({north}, 0.002) as south, quantile_disc({north}, 0.998) as north,
            quantile_disc({east}, 0.002) as west, quantile_disc({east}, 0.998) as east
        from {table}
        where abs({north}) < 85 and abs({east}) <= 180 and ({north} <> 0 or {east} <> 0)
    """).rows
    cell = _cell(extent) if extent["n_sales"] else None
    if cell is None:
        return None
    query = audit.ask(f"""
        select
            (floor({north} / {cell[0]:g}) + 0.5) * {cell[0]:g} as latitude,
            (floor({east} / {cell[1]:g}) + 0.5) * {cell[1]:g} as longitude,
            count(*) as n_sales, avg(result.miss_rate) as miss_rate
        from (select * from sale_results where {audit.in_lead_regime}) as result
        inner join {table} using (sale_no)
        where result.miss_rate is not null
            and {north} between {_with_room(extent["south"], extent["north"], cell[0])}
            and {east} between {_with_room(extent["west"], extent["east"], cell[1])}
        group by 1, 2
        order by 1 desc, 2
    """)
    expected = 1 - audit.level
    edges = [round(expected + share * min(expected, audit.level / 3), 9) for share in (0.5, 2)]
    low, high = (promised(round(edge, 2)) for edge in edges)
    n_dark = sum(row["miss_rate"] > edges[1] for row in query.rows)
    n_mapped = sum(row["n_sales"] for row in query.rows)
    degrees = partial("{1:.{0}f}".format, max(2, 2 - math.floor(math.log10(cell[0]))))
    return Figure(
        "Map of misses",
        f"The promise allows {promised(expected)} of sales to miss. Over {high} miss in "
        f"{n_dark:,} of {counted(len(query.rows), 'square')}, each about "
        f"{cell[0] * _KM_IN_A_DEGREE:.2g} km across.",
        query,
        [
            Column("Latitude", "latitude", degrees),
            Column("Longitude", "longitude", degrees),
            SALES,
            Column("Missed", "miss_rate", percent),
        ],
        partial(charts.miss_map, query.rows, cell, edges),
        [("shade0", f"up to {low} missed"), ("shade1", f"to {high}"), ("shade2", f"over {high}")],
        [
            "A larger circle holds more sales. The map is a picture, not a test: a small circle "
            f"can be dark by chance. It shows {n_mapped:,} of "
            f"{counted(audit.dataset['n_sales'], 'sale')}, leaving out any that are untested, "
            "have no coordinates or lie far from the rest."
        ],
        is_folded=True,
    )


def _cell(extent: dict[str, float]) -> tuple[float, float] | None:
    """The sides, in degrees north and east, of a cell that is square on the ground."""
    shrink = math.cos(math.radians((extent["south"] + extent["north"]) / 2))
    span = max(extent["north"] - extent["south"], (extent["east"] - extent["west"]) * shrink)
    if span == 0:
        return None
    fewest, most = _CELLS_ACROSS
    side = span / min(max(math.sqrt(extent["n_sales"]) / 2, fewest), most)
    return float(f"{side:.2g}"), float(f"{side / shrink:.2g}")


def _with_room(low: float, high: float, side: float) -> str:
    return f"{low - 2 * side:.8g} and {high + 2 * side:.8g}"
