"""Following a moving market: its level and the spread of errors are estimated apart.

The level is the median log error of the newest sales. The spread comes from a long window of
errors, each taken around the level of its own time. Misses beyond the promise then raise the
coverage aimed at, as in Gibbs and Candès, "Adaptive conformal inference under distribution
shift" (2021). sql/checks/recalibrations.sql repeats these constants.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from avmledger.arrays import Dates, Flags, Floats, Ints
from avmledger.audit import conformal
from avmledger.audit.results import Prediction, Thresholds

# A price this many times its valuation, or that fraction of it, is a slip and not the market.
WILD_RATIO = 5
LEVEL_DAYS = 30
LEVEL_SALES = 50
BLOCK_SALES = 100
WINDOW_MISSES = 200
WINDOW_MISSES_IN_GROUP = 20
STEERING_MISSES = 250
STEERING_ROUNDS = 6
LOWEST_SHARE_OF_MISSES = Fraction(1, 4)
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Window:
    """Settled sales, newest first, and then the live split's likewise."""

    prediction: Prediction  # The model's own, with no market factor.
    price: Floats
    groups: Ints
    settled_on: Dates  # The dates of the settled sales alone.


@dataclass(frozen=True)
class Renewal:
    market_factor: float
    thresholds: Thresholds
    factors: Floats  # The market's level at each sale's own time.
    scores: Floats


def fewest_sales(level: Fraction) -> int:
    """The fewest that give a finite threshold."""
    return math.ceil(level / (1 - level))


def is_wild(price: Floats, valuation: Floats) -> Flags:
    return (price > WILD_RATIO * valuation) | (valuation > WILD_RATIO * price)


def window_size(level: Fraction, n_groups: int) -> int:
    return math.ceil(max(WINDOW_MISSES, WINDOW_MISSES_IN_GROUP * n_groups) / (1 - level))


def steered(level: Fraction, aim: Fraction, n_sales: int, n_missed: int) -> Fraction:
    """The coverage to aim at next. It is never under the level promised."""
    alpha = 1 - level
    # However many sales a round brings, it is paid back over several, or the aim would swing.
    span = max(STEERING_MISSES / alpha, Fraction(STEERING_ROUNDS * n_sales))
    step = (n_missed - alpha * n_sales) / span
    return round(min(max(aim + step, level), 1 - LOWEST_SHARE_OF_MISSES * alpha), 8)


def would_miss(
    price: Floats, prediction: Prediction, groups: Ints, q: Floats, log_scale: bool
) -> Flags:
    """Whether prices lie outside the intervals that these thresholds would give."""
    own = conformal.thresholds_for(q, groups)
    limit: Floats = own + _ROUNDING * (1 + np.abs(own))
    return conformal.scores(prediction, price, log_scale) > limit


def renew(sales: Window, level: Fraction, aim: Fraction, n_groups: int, log_scale: bool) -> Renewal:
    errors, settled = np.log(sales.price / sales.prediction.valuation), sales.settled_on
    n_recent = np.count_nonzero(settled > settled[0] - np.timedelta64(LEVEL_DAYS, "D"))
    factor = math.exp(np.median(errors[: max(int(n_recent), LEVEL_SALES)]))
    factors = np.exp(np.concatenate([*map(_block_medians, np.split(errors, [len(settled)]))]))
    scores = conformal.scores(sales.prediction, sales.price / factors, log_scale)
    return Renewal(factor, _thresholds(scores, sales.groups, n_groups, level, aim), factors, scores)


def _block_medians(errors: Floats) -> Floats:
    if not len(errors):
        return errors
    blocks = np.arange(len(errors)) * max(1, len(errors) // BLOCK_SALES) // len(errors)
    pieces = np.split(errors, np.flatnonzero(np.diff(blocks)) + 1)
    medians: Floats = np.array([np.median(piece) for piece in pieces])[blocks]
    return medians


def _thresholds(
    scores: Floats, groups: Ints, n_groups: int, level: Fraction, aim: Fraction
) -> Thresholds:
    """A group that is too small for the aim, but not for the level, takes its highest score."""
    found = conformal.thresholds(scores, aim, groups, n_groups)
    highest = np.full(n_groups, -np.inf)
    np.maximum.at(highest, groups, scores)
    is_short = (found.k > found.m) & (found.m >= fewest_sales(level))
    return replace(
        found, k=np.where(is_short, found.m, found.k), q=np.where(is_short, highest, found.q)
    )
