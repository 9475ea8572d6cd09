"""Axes, which turn a figure into a percentage of the plot, so that one drawing fits any width."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

# How many letters of labels fit along a printed page, and along a phone.
_ROOM, _PHONE_ROOM = 96, 42


@dataclass(frozen=True)
class Tick:
    at: float
    label: str
    is_spare: bool = False  # A phone has no room for it.


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[Tick]
    has_grid: bool = True

    def share(self, value: float) -> float:
        """What lies beyond an end is drawn at it."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


def as_share(value: float) -> str:
    return f"{round(value * 100, 4):zg}%"


def as_number(value: float) -> str:
    return f"{value:z.9g}"


def as_amount(value: float) -> str:
    for size, letter in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.9g}{letter}"
    return as_number(value)


def between(low: float, high: float, title: str, label: Callable[[float], str]) -> Axis:
    """With up to seven ticks, at round numbers."""
    unit = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(unit * size for size in (1, 2, 5, 10) if high - low <= 6.001 * unit * size)
    places = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return Axis(title, low, high, [Tick(i * step, label(i * step)) for i in places])


def around(
    values: Iterable[float | None],
    title: str,
    label: Callable[[float], str] = as_number,
    limits: tuple[float, float] = (-math.inf, math.inf),
) -> Axis:
    """With a little room at each end."""
    finite = [value for value in values if value is not None and math.isfinite(value)]
    low, high = min(finite, default=0), max(finite, default=0)
    room = (high - low if high - low > 1e-6 * abs(high) else abs(high) or 1) * 0.05
    return between(max(low - room, limits[0]), min(high + room, limits[1]), title, label)


def of_shares(values: Iterable[float | None], title: str) -> Axis:
    return around(values, title, as_share, (0, 1))


def in_order(labels: Sequence[str], title: str) -> Axis:
    """Places 0, 1, 2 and so on, with as many of them named as there is room for."""
    letters = len(labels) * (2 + max(map(len, labels)))
    step = math.ceil(letters / _ROOM)
    phone_step = step * math.ceil(letters / _PHONE_ROOM / step)
    named = range(0, len(labels), step)
    ticks = [Tick(i, labels[i], i % phone_step > 0) for i in named if labels[i]]
    return Axis(title, -0.5, len(labels) - 0.5, ticks, has_grid=False)
