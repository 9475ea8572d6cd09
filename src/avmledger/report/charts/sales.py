"""Charts of prices, valuations and places."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from avmledger.report.charts import axes
from avmledger.report.charts.plot import SERIES, Plot, labelled_bars
from avmledger.report.charts.rows import Cell, Figure, Gap, Grid, Interval, RatioBin

_MOST_MAP_WIDTH, _MOST_MAP_HEIGHT = 620, 440


def intervals(rows: Sequence[Interval], x_title: str, y_title: str) -> Plot:
    """An unbounded interval runs from edge to edge."""
    ends = [row[name] for row in rows for name in ("price", "lower_bound", "upper_bound")]
    y = axes.around(ends, y_title, axes.as_amount)
    plot = Plot(axes.in_order([""] * len(rows), x_title), y, 250)
    half = min(0.32, len(rows) / 120)
    for x, row in enumerate(rows):
        plot.add("box", "band", [(x - half, row["upper_bound"]), (x + half, row["lower_bound"])])
    for x, row in enumerate(rows):
        plot.add("points", "holds" if row["covered"] else "fails", [(x, row["price"])], 0.65)
    return plot


def trend(
    rows: Sequence[Figure], labels: Sequence[str], target: float | None, x_title: str, y_title: str
) -> Plot:
    """A plain line through figures that have an order, such as years, each with its interval."""
    ends = [row[name] for row in rows for name in ("estimate", "ci_low", "ci_high")]
    plot = Plot(axes.in_order(labels, x_title), axes.around([target, *ends], y_title), 190)
    if target is not None:
        plot.guide(target)
    figures = enumerate(row["estimate"] for row in rows)
    plot.join(SERIES[0], [(x, figure) for x, figure in figures if figure is not None])
    plot.estimates((row["estimate"], row["ci_low"], row["ci_high"], SERIES[0]) for row in rows)
    return plot


def ratio_by_value(rows: Sequence[RatioBin], median: float, x_title: str, y_title: str) -> Plot:
    quartiles = [row[name] for row in rows for name in ("lower_quartile", "upper_quartile")]
    x = axes.around((row["value"] for row in rows), x_title, axes.as_amount)
    plot = Plot(x, axes.around([median, *quartiles], y_title), 220)
    tops = [(row["value"], row["upper_quartile"]) for row in rows]
    plot.add("area", "band", tops + [(row["value"], row["lower_quartile"]) for row in rows[::-1]])
    plot.guide(median)
    plot.series(SERIES[0], [(row["value"], row["median_ratio"]) for row in rows])
    return plot


def gaps(rows: Sequence[Gap], labels: Sequence[str], x_title: str) -> Plot:
    ends = [row[name] for row in rows for name in ("gap", "ci_low", "ci_high")]
    estimates = [
        (row["gap"], row["ci_low"], row["ci_high"], "fails" if row["is_clear"] else "holds")
        for row in rows
    ]
    return labelled_bars(labels, estimates, 0, axes.around([0, *ends], x_title, axes.as_share))


def miss_map(rows: Sequence[Cell], grid: Grid, x_title: str, y_title: str) -> Plot:
    across, down = grid["cell_east"], grid["cell_north"]
    east, north = [row["longitude"] for row in rows], [row["latitude"] for row in rows]
    x = axes.between(min(east) - across, max(east) + across, x_title, axes.as_number)
    y = axes.between(min(north) - down, max(north) + down, y_title, axes.as_number)
    n_across, n_down = (x.high - x.low) / across, (y.high - y.low) / down
    side = min(_MOST_MAP_WIDTH / n_across, _MOST_MAP_HEIGHT / n_down, 48)
    plot = Plot(x, y, round(side * n_down), round(side * n_across))
    # SVG takes a radius in percent to be of this length.
    widest = 100 / 2 / (math.hypot(n_across, n_down) / math.sqrt(2))
    most = max(row["n_sales"] for row in rows)
    for row in rows:
        shade = bisect_left((grid["pale_up_to"], grid["dark_above"]), row["miss_rate"])
        radius = widest * math.sqrt(0.1 + 0.85 * math.sqrt(row["n_sales"] / most))
        plot.add("disc", f"shade{shade}", [(row["longitude"], row["latitude"])], round(radius, 2))
    return plot
