"""Charts of coverage against its promise."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from avmledger.ledger.reader import Row
from avmledger.report.charts import marks
from avmledger.report.charts.rows import Month, RunBand, Split, Test
from avmledger.report.svg import PALE, framed

_MOST_LABELS_ACROSS = 12


def by_group(
    rows: Sequence[Test], labels: Sequence[str], level: float, x_title: str, width: int
) -> Any:
    x = _coverage(alt.X, "ci_low", [level, 1, *(row["ci_low"] for row in rows)], x_title)
    placed = [{**row, "estimate": row["coverage"]} for row in marks.labelled(rows, labels)]
    return marks.labelled_bars(placed, level, x, width)


def along(
    rows: Sequence[Test],
    labels: Sequence[str],
    level: float,
    x_title: str,
    y_title: str,
    width: int,
) -> Any:
    """Groups that have an order, such as months, from left to right."""
    base = marks.chart_of(
        marks.labelled(rows, labels), "label coverage ci_low ci_high verdict"
    ).encode(x=_in_order(labels, x_title, width))
    y = _coverage(alt.Y, "ci_low", [level, 1, *(row["ci_low"] for row in rows)], y_title)
    chart = alt.layer(
        marks.guide(y=level),
        base.mark_rule(strokeWidth=2).encode(y=y, y2=alt.Y2("ci_high:Q"), color=marks.by_verdict()),
        marks.verdict_points(base).encode(y=alt.Y("coverage:Q")),
    )
    return framed(chart, width, 210)


def by_month(rows: Sequence[Month], level: float, x_title: str, y_title: str, width: int) -> Any:
    y = _coverage(alt.Y, "coverage", [level - 0.1, 1, *(row["coverage"] for row in rows)], y_title)
    labels = [row["sold_in"] for row in rows]
    x = _in_order(labels, x_title, width)
    lines = marks.series_lines([marks.labelled(rows, labels)], "label coverage", x, y)
    return framed(alt.layer(marks.guide(y=level), *lines), width, 190)


def by_split(rows: Sequence[Split], level: float, x_title: str, y_title: str, width: int) -> Any:
    placed = [
        {
            **row,
            "start": row["split_no"] - 0.5,
            "end": row["split_no"] + 0.5,
            "verdict": "fails" if row["is_under_band"] else "holds",
        }
        for row in rows
    ]
    base = marks.chart_of(placed, "split_no start end coverage band_low band_high verdict")
    span = [rows[0]["split_no"] - 0.5, rows[-1]["split_no"] + 0.5]
    x = alt.X(
        "start:Q",
        scale=alt.Scale(domain=span, nice=False, zero=False),
        axis=alt.Axis(title=x_title, format="d", tickCount=min(len(rows), 8), grid=False),
    )
    ends = [row[name] for row in rows for name in ("coverage", "band_low", "band_high")]
    y = _coverage(alt.Y, "band_low", [level, *ends], y_title)
    chart = alt.layer(
        base.mark_rect(color=PALE, stroke=PALE).encode(
            x=x, x2=alt.X2("end:Q"), y=y, y2=alt.Y2("band_high:Q")
        ),
        marks.guide(y=level),
        marks.verdict_points(base, size=34).encode(x=alt.X("split_no:Q"), y=alt.Y("coverage:Q")),
    )
    return framed(chart, width, 190)


def by_level(
    rows: Sequence[Row], regimes: Sequence[str], x_title: str, y_title: str, width: int
) -> Any:
    """Each row has a `level`, and its coverage under each regime's name."""
    x = _coverage(alt.X, "level", [0, 1], x_title)
    y = _coverage(alt.Y, "coverage", [0, 1], y_title)
    series = [[{"level": row["level"], "coverage": row[name]} for row in rows] for name in regimes]
    lines = marks.series_lines(series, "level coverage", x, y)
    return framed(alt.layer(marks.guide(x=0, y=0, x2=1, y2=1), *lines), min(width, 460), 260)


def by_run(
    rows: Sequence[RunBand],
    run_ids: Sequence[int],
    level: float | None,
    x_title: str,
    y_title: str,
    width: int,
) -> Any:
    """A line for each run, over its value bands."""
    axis = alt.Axis(title=x_title, labelAngle=0)
    series = [[row for row in rows if row["run_id"] == run_id] for run_id in run_ids]
    y = _coverage(alt.Y, "coverage", [level or 1, 1, *(row["coverage"] for row in rows)], y_title)
    lines = marks.series_lines(series, "band coverage", alt.X("band:O", axis=axis), y)
    return framed(alt.layer(*([marks.guide(y=level)] if level else []), *lines), width, 230)


def _in_order(labels: Sequence[str], title: str, width: int) -> Any:
    """The labels from left to right, with as many named as there is room for."""
    room = min(_MOST_LABELS_ACROSS, width // (18 + 8 * max(map(len, labels))))
    axis = alt.Axis(title=title, labelAngle=0, values=labels[:: -(-len(labels) // room)])
    return alt.X("label:O", scale=alt.Scale(domain=labels), axis=axis)


def _coverage(channel: Any, field: str, ends: Sequence[float], title: str) -> Any:
    axis = alt.Axis(title=title, format=marks.SHARE_FORMAT, tickCount=5)
    return channel(f"{field}:Q", scale=marks.scale_over(ends, is_share=True), axis=axis)
