"""A chart as marks between two axes. A mark's style is a class in charts/plot.css."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from avmledger.report.charts.axes import Axis

SERIES = [f"series{i}" for i in range(5)]

Place = tuple[float, float]
# A figure, the ends of its interval if it has one, and a style such as its verdict.
Estimate = tuple[float | None, float | None, float | None, str]


class Mark(NamedTuple):
    kind: str  # A macro in charts/plot.html.
    style: str
    places: list[Place]  # In percent, from the top left.
    size: float = 1


@dataclass
class Plot:
    x: Axis
    y: Axis
    height: int = 210
    width: int | None = None  # Only for a plot that must keep its shape.
    row_labels: Sequence[str] = ()  # In place of the y axis, where they can wrap.
    marks: list[Mark] = field(default_factory=list)

    def add(self, kind: str, style: str, places: Iterable[Place], size: float = 1) -> None:
        placed = [(self.across(x), self.down(y)) for x, y in places]
        self.marks.append(Mark(kind, style, placed, size))

    def across(self, x: float) -> float:
        return round(100 * self.x.share(x), 2)

    def down(self, y: float) -> float:
        return round(100 - 100 * self.y.share(y), 2)

    def guide(self, y: float) -> None:
        """The dashed line of what was promised or is ideal."""
        self.add("line", "guide", [(self.x.low, y), (self.x.high, y)])

    def join(self, style: str, places: Sequence[Place]) -> None:
        for ends in pairwise(places):
            self.add("line", style, ends)

    def series(self, style: str, places: Sequence[Place]) -> None:
        self.join(style, places)
        self.add("points", style, places, 0.8)

    def estimates(self, estimates: Iterable[Estimate]) -> None:
        """A point on an upright bar for each, from left to right."""
        for x, (value, low, high, style) in enumerate(estimates):
            if low is not None and high is not None:
                self.add("line", f"{style} bar", [(x, low), (x, high)])
            if value is not None:
                self.add("points", style, [(x, value)])


def in_rows(labels: Sequence[str], x: Axis) -> Plot:
    """Rows 0, 1, 2 and so on, from the top."""
    return Plot(x, Axis("", len(labels) - 0.5, -0.5, []), row_labels=labels)


def labelled_bars(
    labels: Sequence[str], estimates: Iterable[Estimate], target: float, x: Axis
) -> Plot:
    plot = in_rows(labels, x)
    plot.add("line", "guide", [(target, plot.y.low), (target, plot.y.high)])
    for y, (value, low, high, style) in enumerate(estimates):
        if low is not None and high is not None:
            plot.add("line", f"{style} bar", [(low, y), (high, y)])
        if value is not None:
            plot.add("points", style, [(value, y)])
    return plot
