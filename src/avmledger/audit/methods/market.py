"""Following the market's level through the sales that come after a model's training sales.

Each sale is valued at the level that the days before it had shown, and only then moves the level
itself. So a calibration score is an error of the same kind as those to come.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from avmledger.arrays import Dates, Floats, Ints
from avmledger.audit.inputs import CALIBRATION, TEST, Properties
from avmledger.audit.methods.interface import Task
from avmledger.audit.methods.split_conformal import Shape, SplitConformal, calibrate_predictions
from avmledger.audit.models.interface import Training
from avmledger.audit.results import Intervals, MarketLevels, Prediction, Scores, Terms, Thresholds

# sql/checks/market_levels.sql repeats these, so they are part of the ledger's format.
DAILY_VARIANCE = 0.007**2 / 30  # The level wanders by about 0.7% a month.
FIRST_DAYS = 90  # A model knows the level at the end of its training sales only roughly.
MOST_DAYS = 365  # Or one sale with a mistyped year would set the level alone.
MOST_ERRORS = 2.0  # One sale's say is capped at this many typical errors.

LEAST_THRESHOLD = 2.0  # Over √m, about the standard error of a threshold from m scores.
HELD_FROM = 0.8  # The share of the training sales that keep their own dates.
SAME_AS_DATE = 0.99  # The correlation from which a feature is taken for the date.


@dataclass(frozen=True)
class Following:
    """A calibrated model whose valuations move with the market."""

    calibrated: SplitConformal  # With the scores of the first fit, and the model of the second.
    market: MarketLevels  # Through the calibration sales.

    @property
    def terms(self) -> Terms | None:
        return self.calibrated.terms

    @property
    def scores(self) -> Scores:
        return replace(self.calibrated.scores, market=self.market)

    @property
    def thresholds(self) -> Thresholds:
        return self.calibrated.thresholds

    def intervals(self, properties: Properties, rows: Ints) -> Intervals:
        """At the level after the last calibration sale."""
        level = self.market.levels[-1] if len(self.market.levels) else 0.0
        prediction = _moved(self.calibrated.shape.predict(properties, rows), level)
        return self._bounded(properties, rows, prediction)

    def back_test(self, task: Task) -> tuple[Scores, Intervals]:
        """The test sales in date order, each at the level of the day before its own."""
        sold_on, rows, scores = task.split.sold_on, task.split.rows(TEST), self.calibrated.scores
        assert sold_on is not None
        prediction = self.calibrated.shape.predict(task.properties, rows)
        both = np.concatenate([scores.rows, rows])
        at_level = np.exp(level_before(self.market, sold_on[scores.rows]))
        unmoved = np.concatenate([scores.prediction.valuation / at_level, prediction.valuation])
        market = follow(sold_on[both], np.log(task.price[both] / unmoved), self.market.error)
        prediction = _moved(prediction, level_before(market, sold_on[rows]))
        intervals = self._bounded(task.properties, rows, prediction)
        return replace(scores, market=market), intervals

    def _bounded(self, properties: Properties, rows: Ints, prediction: Prediction) -> Intervals:
        """A few calm weeks must not make the future look easier than the training sales were."""
        groups = self.calibrated.bounded(properties, rows, prediction).groups
        found = self.thresholds
        lacking = np.maximum(LEAST_THRESHOLD / np.sqrt(np.maximum(found.m, 1)) - found.q, 0)
        low, high, spread = prediction.low, prediction.high, prediction.spread
        assert low is not None and high is not None and spread is not None
        factor = np.exp(spread * lacking.take(0 if groups is None else groups, mode="clip"))
        widened = replace(prediction, low=low / factor, high=high * factor)
        return self.calibrated.bounded(properties, rows, widened)


def calibrate_following(task: Task, fit: Callable[[Training], tuple[Shape, float]]) -> Following:
    """`fit` gives a model, and the typical size of its log errors."""
    rows, sold_on = task.split.rows(CALIBRATION), task.split.sold_on
    assert sold_on is not None
    training = with_dates_held(task.training(log_scale=True), sold_on)
    shape, error = fit(training)
    prediction = shape.predict(task.properties, rows)
    market = follow(sold_on[rows], np.log(task.price[rows] / prediction.valuation), error)
    levels = level_before(market, sold_on[rows])
    calibrated = calibrate_predictions(task, shape, _moved(prediction, levels), log_scale=True)
    # Once scored, the latest sales are the best comparables. They join at the model's own level.
    price = np.concatenate([training.price, task.price[rows] / np.exp(levels)])
    shape, _ = fit(replace(training, rows=np.concatenate([training.rows, rows]), price=price))
    return Following(replace(calibrated, shape=shape), market)


def follow(sold_on: Dates, log_errors: Floats, error: float) -> MarketLevels:
    """A Kalman filter for a level that wanders at random, fed one day's sales at a time."""
    order = np.argsort(sold_on, kind="stable")
    days, starts, counts = np.unique(sold_on[order], return_index=True, return_counts=True)
    gaps = np.diff(days.astype(np.int64), prepend=days[:1].astype(np.int64) - FIRST_DAYS)
    levels, weights = np.empty((2, len(days)))
    level, variance, cap = 0.0, 0.0, MOST_ERRORS * error
    for day, (start, count, gap) in enumerate(zip(starts, counts, gaps, strict=True)):
        variance += DAILY_VARIANCE * min(int(gap), MOST_DAYS)
        weight = variance / (variance + error**2 / count)
        surprises = log_errors[order[start : start + count]] - level
        level += weight * np.clip(surprises, -cap, cap).mean()
        variance = weight * error**2 / count
        levels[day], weights[day] = level, weight
    return MarketLevels(days, counts, weights, levels, error)


def level_before(market: MarketLevels, sold_on: Dates) -> Floats:
    """The level that the days before each of these had shown."""
    return np.asarray(np.append(0.0, market.levels)[np.searchsorted(market.days, sold_on)])


def with_dates_held(training: Training, sold_on: Dates) -> Training:
    """Give the latest training sales one date, in any feature that is the date of sale.

    Every later property is valued at that date. Left as it is, the last few days' sales would
    decide what the model makes of it.
    """
    numbers, days = training.properties.numbers, sold_on[training.rows].astype(np.float64)
    with np.errstate(invalid="ignore", divide="ignore"):
        likeness = np.array([np.corrcoef(days, each)[0, 1] for each in numbers[training.rows].T])
    dates, numbers = np.flatnonzero(likeness > SAME_AS_DATE), numbers.copy()
    for column in dates:
        held = np.quantile(numbers[training.rows, column], HELD_FROM, method="higher")
        numbers[:, column] = np.minimum(numbers[:, column], held)
    return replace(training, properties=replace(training.properties, numbers=numbers))


def _moved(prediction: Prediction, level: Floats | float) -> Prediction:
    factor, low, high = np.exp(level), prediction.low, prediction.high
    assert low is not None and high is not None
    return Prediction(factor * prediction.valuation, factor * low, factor * high, prediction.spread)
