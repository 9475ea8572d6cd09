"""The arithmetic of split conformal intervals: scores, the rank rule and bounds."""

import math
from fractions import Fraction

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.results import Prediction, Thresholds

# ln and exp round, so a price whose score equals q could land a hair outside its own bound.
LOG_ROUNDING = 2.0**-45


def rank(m: int, level: Fraction) -> int:
    """Which of m sorted scores is the threshold, counting from 1. It may exceed m."""
    return math.ceil((m + 1) * level)


def scores(prediction: Prediction, price: Floats, log_scale: bool) -> Floats:
    """How far each price lies outside its uncalibrated interval, in spreads."""
    low, high = ends(prediction)
    if log_scale:
        low, high, price = np.log(low), np.log(high), np.log(price)
    outside = np.maximum(low - price, price - high)
    return outside if prediction.spread is None else outside / prediction.spread


def thresholds(
    scored: Floats, level: Fraction, groups: Ints | None = None, n_groups: int = 1
) -> Thresholds:
    """The k-th smallest score of each group, or +inf where the group has fewer than k."""
    if groups is None:
        by_group = [scored]
    else:
        order = np.argsort(groups, kind="stable")
        starts = np.searchsorted(groups.take(order), np.arange(n_groups + 1))
        by_group = np.split(scored.take(order), starts)[1:-1]
    m = [len(group) for group in by_group]
    k = [rank(size, level) for size in m]
    q = [_kth_smallest(group, kth) for group, kth in zip(by_group, k, strict=True)]
    return Thresholds(np.array(m), np.array(k), np.array(q))


def thresholds_for(q: Floats, groups: Ints) -> Floats:
    """Each property's threshold. A group that calibration never saw has an infinite one."""
    return np.where((groups >= 0) & (groups < len(q)), q.take(groups, mode="clip"), np.inf)


def value_bands(band_edges: Floats, valuation: Floats) -> Ints:
    """Each valuation's band. An edge belongs to the lower band."""
    return np.searchsorted(band_edges, valuation, side="left")


def bounds(prediction: Prediction, q: Floats | float, log_scale: bool) -> tuple[Floats, Floats]:
    """Lower and upper bounds. Where a negative q makes them cross, both are their midpoint."""
    low, high = ends(prediction)
    reach = q if prediction.spread is None else q * prediction.spread
    if log_scale:
        low, high, reach = np.log(low), np.log(high), reach + LOG_ROUNDING
    lower, upper = low - reach, high + reach
    uncross(lower, upper)
    if not log_scale:
        return lower, upper
    with np.errstate(over="ignore"):
        return np.exp(lower), np.exp(upper)


def uncross(lower: Floats, upper: Floats) -> None:
    """Move crossed bounds to their midpoint, in place."""
    crossed = lower > upper
    if crossed.any():
        lower[crossed] = upper[crossed] = (lower[crossed] + upper[crossed]) / 2


def ends(prediction: Prediction) -> tuple[Floats, Floats]:
    low, high, valuation = prediction.low, prediction.high, prediction.valuation
    return valuation if low is None else low, valuation if high is None else high


def _kth_smallest(values: Floats, k: int) -> float:
    return float(np.partition(values, k - 1)[k - 1]) if k <= len(values) else math.inf
