"""Charts of prices, valuations and places."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import altair as alt

from avmledger.report.charts import marks
from avmledger.report.charts.rows import Cell, Gap, Grid, Interval, RatioBin
from avmledger.report.svg import BLUE, PALE, framed

_SHADES = ("#c3d4e8", "#f0a35e", "#8f1710")  # As in key.css. They darken, for greyscale print.
_MOST_MAP_HEIGHT = 440


def intervals(rows: Sequence[Interval], x_title: str, y_title: str, width: int) -> Any:
    """An unbounded interval runs from edge to edge."""
    ends = [row[name] for row in rows for name in ("price", "lower_bound", "upper_bound")]
    finite = list(filter(math.isfinite, ends))
    scale = marks.scale_over(finite)
    bottom, top = scale["domain"]
    placed = [
        {
            **row,
            "position": position,
            "low": max(row["lower_bound"], bottom),
            "high": min(row["upper_bound"], top),
            "verdict": "holds" if row["covered"] else "fails",
        }
        for position, row in enumerate(rows, 1)
    ]
    axis = alt.Axis(title=x_title, labels=False, ticks=False)
    base = marks.chart_of(placed, "position price low high verdict").encode(
        x=alt.X("position:O", axis=axis)
    )
    y = alt.Y("low:Q", scale=scale, axis=marks.amount_axis(max(finite), y_title, tickCount=6))
    bars = base.mark_rule(color=PALE, strokeWidth=min(10, 0.62 * width / len(rows)))
    chart = alt.layer(
        bars.encode(y=y, y2=alt.Y2("high:Q")),
        marks.verdict_points(base, size=width // 22).encode(y=alt.Y("price:Q")),
    )
    return framed(chart, width, 250, bottom=28)


def ratio_by_value(
    rows: Sequence[RatioBin], median: float, x_title: str, y_title: str, width: int
) -> Any:
    values = [row["value"] for row in rows]
    x = alt.X(
        "value:Q",
        scale=marks.scale_over(values),
        axis=marks.amount_axis(max(values), x_title, tickCount=width // 90, grid=False),
    )
    quartiles = [row[name] for row in rows for name in ("lower_quartile", "upper_quartile")]
    y = alt.Y(
        "lower_quartile:Q",
        scale=marks.scale_over([median, *quartiles]),
        axis=alt.Axis(title=y_title, tickCount=6),
    )
    base = marks.chart_of(rows, "value median_ratio lower_quartile upper_quartile").encode(x=x)
    chart = alt.layer(
        base.mark_area(color=PALE).encode(y=y, y2=alt.Y2("upper_quartile:Q")),
        marks.guide(y=median),
        base.mark_line(color=BLUE, strokeWidth=1.5).encode(y=alt.Y("median_ratio:Q")),
        base.mark_point(color=BLUE, filled=True, size=42, opacity=1).encode(
            y=alt.Y("median_ratio:Q")
        ),
    )
    return framed(chart, width, 220)


def gaps(rows: Sequence[Gap], labels: Sequence[str], x_title: str, width: int) -> Any:
    ends = [row[name] for row in rows for name in ("gap", "ci_low", "ci_high")]
    scale = marks.scale_over([0, *(end for end in ends if end is not None)])
    x = alt.X("ci_low:Q", scale=scale, axis=alt.Axis(title=x_title, format="+.1~%", tickCount=4))
    placed = [
        {**row, "estimate": row["gap"], "verdict": "fails" if row["is_clear"] else "holds"}
        for row in rows
    ]
    return marks.labelled_bars(marks.labelled(placed, labels), 0, x, width)


def miss_map(rows: Sequence[Cell], grid: Grid, x_title: str, y_title: str, width: int) -> Any:
    cell, edges = (grid["cell_north"], grid["cell_east"]), (grid["pale_up_to"], grid["dark_above"])
    places = [row["latitude"] for row in rows], [row["longitude"] for row in rows]
    north, east = (
        [min(degrees) - side, max(degrees) + side]
        for degrees, side in zip(places, cell, strict=True)
    )
    n_down, n_across = (north[1] - north[0]) / cell[0], (east[1] - east[0]) / cell[1]
    margins = 84
    side = min((width - margins) / n_across, _MOST_MAP_HEIGHT / n_down, 48)
    most = max(row["n_sales"] for row in rows)
    placed = [
        {
            **row,
            "shade": _SHADES[bisect_left(edges, row["miss_rate"])],
            "size": side**2 * (0.1 + 0.85 * math.sqrt(row["n_sales"] / most)),
        }
        for row in rows
    ]
    circles = marks.chart_of(placed, "latitude longitude shade size").mark_circle(opacity=1)
    chart = circles.encode(
        x=_degrees(alt.X, "longitude", east, x_title),
        y=_degrees(alt.Y, "latitude", north, y_title),
        color=alt.Color("shade:N", scale=None),
        size=alt.Size("size:Q", scale=None),
    )
    return framed(chart, round(side * n_across) + margins, round(side * n_down), left=margins - 16)


def _degrees(channel: Any, field: str, domain: list[float], title: str) -> Any:
    axis = alt.Axis(title=title, tickCount=4)
    return channel(f"{field}:Q", scale=alt.Scale(domain=domain, nice=False, zero=False), axis=axis)
