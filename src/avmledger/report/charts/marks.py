"""Pieces that the charts share."""

from collections.abc import Iterable, Mapping, Sequence
from textwrap import wrap
from typing import Any

import altair as alt

from avmledger.report.svg import BLUE, INK, VERDICT_COLOURS, VERDICT_SHAPES, framed

Row = Mapping[str, Any]

# Told apart by shape too, for greyscale print. key.css has the same, as series0 and so on.
SERIES = (
    (BLUE, "circle"),
    ("#c2570c", "square"),
    ("#2e7d5b", "diamond"),
    ("#7b3f9e", "triangle-up"),
    (INK, "triangle-down"),
)
SHARE_FORMAT = ".1~%"
# Channels are always given as classes: for a string or a dict, Altair searches its whole schema.
_DATUMS: dict[str, Any] = {"x": alt.XDatum, "y": alt.YDatum, "x2": alt.X2Datum, "y2": alt.Y2Datum}
_LETTER_WIDTH = 6.3
_LINE_HEIGHT = 13
_MOST_LABEL_LINES = 4


def chart_of(rows: Iterable[Row], fields: str) -> Any:
    """Only the named fields reach Vega, whose JSON has no dates and no infinity."""
    values = [{name: row[name] for name in fields.split()} for row in rows]
    return alt.Chart({"values": values})


def labelled(rows: Iterable[Row], labels: Iterable[str]) -> list[Row]:
    return [{**row, "label": label} for row, label in zip(rows, labels, strict=True)]


def scale_over(values: Iterable[float], is_share: bool = False) -> Any:
    """A linear scale with a little room at each end."""
    low, *_, high = sorted([*values] * 2)
    room = (high - low) * 0.05 or abs(high) * 0.05 or 0.05
    low, high = low - room, high + room
    domain = [max(low, 0), min(high, 1)] if is_share else [low, high]
    return alt.Scale(domain=domain, nice=False, zero=False)


def amount_axis(largest: float, title: str, **options: Any) -> Any:
    return alt.Axis(title=title, format="~s" if largest >= 10_000 else ",~r", **options)


def by_verdict(channel: Any = alt.Color) -> Any:
    styles = VERDICT_SHAPES if channel is alt.Shape else VERDICT_COLOURS
    return channel("verdict:N", scale=alt.Scale(domain=list(styles), range=list(styles.values())))


def verdict_points(chart: Any, size: int = 70) -> Any:
    # A diamond fills half of its box, and a failure should not be the faintest mark.
    sizes = alt.Scale(domain=list(VERDICT_SHAPES), range=[size * 2.2, size * 0.8, size])
    return chart.mark_point(filled=True, opacity=1).encode(
        color=by_verdict(), shape=by_verdict(alt.Shape), size=alt.Size("verdict:N", scale=sizes)
    )


def guide(**position: Any) -> Any:
    """The dashed line of what was promised or is ideal."""
    line = chart_of([{}], "").mark_rule(color=INK, strokeDash=[5, 4])
    return line.encode(*(_DATUMS[channel](at) for channel, at in position.items()))


def series_lines(series: Sequence[Sequence[Row]], fields: str, x: Any, y: Any) -> list[Any]:
    layers = []
    for rows, (colour, shape) in zip(series, SERIES, strict=False):
        base = chart_of(rows, fields).encode(x=x, y=y)
        layers += [
            base.mark_line(color=colour, strokeWidth=1.5),
            base.mark_point(color=colour, shape=shape, filled=True, size=42, opacity=1),
        ]
    return layers


def labelled_bars(rows: Sequence[Row], target: float, x: Any, width: int) -> Any:
    """A row for each `label`: its `estimate` on a bar from `ci_low` to `ci_high`."""
    room = int(width * 0.44 / _LETTER_WIDTH)
    labels = [
        wrap(row["label"], room, max_lines=_MOST_LABEL_LINES, placeholder="…") for row in rows
    ]
    placed, height = [], 0
    for row, lines in zip(rows, labels, strict=True):
        step = 10 + _LINE_HEIGHT * len(lines)
        text = {"label": "\n".join(lines), "first_line": height + 5 + _LINE_HEIGHT / 2}
        placed.append({**row, **text, "middle": height + step / 2})
        height += step
    base = chart_of(placed, "label first_line middle estimate ci_low ci_high verdict")
    middle = alt.Y("middle:Q", scale=None, axis=None)
    names = base.mark_text(
        align="right", baseline="middle", lineBreak="\n", lineHeight=_LINE_HEIGHT
    )
    left = alt.XValue(-10)  # type: ignore[no-untyped-call]
    chart = alt.layer(
        guide(x=target),
        base.mark_rule(strokeWidth=2).encode(
            x=x, x2=alt.X2("ci_high:Q"), y=middle, color=by_verdict()
        ),
        verdict_points(base).encode(x=alt.X("estimate:Q"), y=middle),
        names.encode(x=left, y=alt.Y("first_line:Q", scale=None), text=alt.Text("label:N")),
    )
    longest = max((len(line) for lines in labels for line in lines), default=0)
    return framed(chart, width, height, left=int(longest * _LETTER_WIDTH) + 22)
