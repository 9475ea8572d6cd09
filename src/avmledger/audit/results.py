"""The facts about single rows that one split yields, ready to be recorded."""

from dataclasses import dataclass

from avmledger.arrays import Dates, Floats, Ints


@dataclass(frozen=True)
class Prediction:
    """Valuations and the shape of the intervals around them, before calibration.

    With g the method's scale (the identity or ln), every split method is one formula:

        score  = max(g(low) - g(price), g(price) - g(high)) / spread
        bounds = g⁻¹(g(low) - q × spread), g⁻¹(g(high) + q × spread)

    `low` and `high` are in price units and default to the valuation; `spread` defaults to 1.
    """

    valuation: Floats
    low: Floats | None = None
    high: Floats | None = None
    spread: Floats | None = None


@dataclass(frozen=True)
class Terms:
    """A linear fit on standardised columns. The intercept comes first, with mean 0 and sd 1."""

    features: tuple[str | None, ...]  # None for the intercept.
    categories: tuple[str | None, ...]  # The label that a 0/1 term stands for, else None.
    means: Floats  # A missing number takes this value.
    sds: Floats  # Divides by n; 1 for a constant column.
    coefficients: Floats
    limits: tuple[float, float] | None = None  # The lowest and highest valuation that it gives.


@dataclass(frozen=True)
class Thresholds:
    """One entry for each calibration group, in group order."""

    m: Ints
    k: Ints
    q: Floats  # +inf where k > m.
    # Calibration by value band: group i holds valuations in (edges[i - 1], edges[i]].
    band_edges: Floats | None = None


@dataclass(frozen=True)
class MarketLevels:
    """How far the market stood above a model's valuations after each day's sales, in logs."""

    days: Dates
    counts: Ints
    weights: Floats  # The share of the day's mean capped error by which the level moved.
    levels: Floats
    error: float  # The typical size of the model's log errors.


@dataclass(frozen=True)
class Scores:
    """Calibration sales, in sale order."""

    rows: Ints
    prediction: Prediction
    scores: Floats
    groups: Ints | None = None  # None when there is one group, number 0.
    folds: Ints | None = None  # cv-plus: the fold that held the sale out.
    market: MarketLevels | None = None  # The levels that the split's valuations were moved by.


@dataclass(frozen=True)
class Intervals:
    """Intervals for some properties, made without their prices."""

    rows: Ints
    prediction: Prediction
    lower: Floats
    upper: Floats
    groups: Ints | None = None
    fold_valuations: Floats | None = None  # cv-plus: properties by folds.


@dataclass(frozen=True)
class SplitResult:
    terms: Terms | None  # Where the valuation is a linear function of the features.
    scores: Scores
    thresholds: Thresholds
    intervals: Intervals
