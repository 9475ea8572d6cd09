"""The recommended method: a learnt spread, evened out over value, leaning to the likelier miss."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.inputs import NEW_RECIPES
from avmledger.audit.methods.held_out import HeldOut, learn_shape
from avmledger.audit.methods.interface import Calibrated, Task
from avmledger.audit.methods.market import calibrate_following
from avmledger.audit.methods.split_conformal import Shape, calibrate_shape
from avmledger.audit.methods.spread import Spread, fit_spread, log_errors
from avmledger.audit.models.evidence import Evidence
from avmledger.audit.models.interface import Training
from avmledger.audit.models.trees import BaggedTrees, bag_trees
from avmledger.audit.results import Prediction

LOG_SCALE = True
STRETCH = 1.15  # Averaging and penalties pull spreads toward the middle; this power undoes some.
N_BANDS = 10
SALES_TO_HALF_TRUST_BAND = 200
SALES_TO_HALF_TRUST_SKEW = 200
TAIL_START, TAIL_END = 0.8, 2.5  # In standard deviations of the scaled errors.
LEAN = 1.25  # Half-widths of shift for each unit of expected tail.
MIN_LEAF = 15


@dataclass(frozen=True)
class Evening:
    """Corrects a spread so that cheap and dear properties are missed equally often.

    It learns from the training sales. Calibrating each band apart would guarantee the same, but
    from a third as many sales, and the noise in those thresholds widens the intervals.
    """

    unit: float
    valuations: Floats
    log_factors: Floats

    @classmethod
    def fit(cls, held_out: HeldOut, spread: Floats, unit: float, level: float) -> Evening:
        sizes = np.abs(log_errors(held_out)) / _stretched(spread, unit)
        bands = np.array_split(np.argsort(held_out.valuation, kind="stable"), N_BANDS)
        needed = np.array([np.quantile(sizes[band], level, method="weibull") for band in bands])
        logs = np.log(np.maximum(needed, max(needed.mean() / 4, 1e-9)))
        trust = _trust(len(sizes) / N_BANDS, SALES_TO_HALF_TRUST_BAND)
        middles = np.array([np.median(held_out.valuation[band]) for band in bands])
        return cls(unit, middles, trust * (logs - logs.mean()))

    def __call__(self, valuation: Floats, spread: Floats) -> Floats:
        factors = np.exp(np.interp(valuation, self.valuations, self.log_factors))
        return np.asarray(factors * _stretched(spread, self.unit))


@dataclass(frozen=True)
class Leaning:
    """An interval that runs from `centre − half_width` to `centre + half_width` spreads."""

    spread: Spread
    evening: Evening
    centre: float
    half_width: float
    tails: BaggedTrees
    lean: float

    def __call__(self, valuation: Floats, evidence: Evidence) -> Prediction:
        clues = self.spread.clues(valuation, evidence)
        spread = self.evening(valuation, self.spread.predict(clues))
        centre = self.centre + self.lean * self.half_width * self.tails.predict(clues)
        low = valuation * np.exp((centre - self.half_width) * spread)
        high = valuation * np.exp((centre + self.half_width) * spread)
        return Prediction(valuation, low, high, spread)


def calibrate(task: Task) -> Calibrated:
    learn = partial(_fit_leaning, level=float(task.recipe.level))
    # Any other model is there to be audited, so its valuations stand as it gives them. And an old
    # run's live routine measures the market against valuations that did not follow it.
    follows = task.recipe.model == "ensemble" and task.recipe.models_version >= NEW_RECIPES
    if not follows or task.split.sold_on is None:
        return calibrate_shape(task, learn_shape(task.training(LOG_SCALE), learn), LOG_SCALE)

    def fit(training: Training) -> tuple[Shape, float]:
        shape = learn_shape(training, learn)
        assert isinstance(shape.outline, Leaning)
        return shape, shape.outline.spread.unit

    return calibrate_following(task, fit)


def _fit_leaning(held_out: HeldOut, level: float) -> Leaning:
    spread, own_spreads = fit_spread(held_out)
    evening = Evening.fit(held_out, own_spreads, spread.unit, level)
    scaled = log_errors(held_out) / evening(held_out.valuation, own_spreads)
    low, high = np.quantile(scaled, [(1 - level) / 2, (1 + level) / 2])
    centre = _trust(len(scaled), SALES_TO_HALF_TRUST_SKEW) * (low + high) / 2
    in_sds = np.abs(scaled) / max(float(scaled.std()), 1e-9)
    tail = np.sign(scaled) * (np.clip(in_sds, TAIL_START, TAIL_END) - TAIL_START)
    clues = spread.clues(held_out.valuation, held_out.evidence)
    tail -= tail.mean()
    tails, votes = bag_trees(clues, tail, held_out.owners, MIN_LEAF, held_out.seed)
    # The trees are believed only as far as they foretold the tails of sales that they never saw.
    lean = LEAN * float(np.clip(votes @ tail / max(float(votes @ votes), 1e-9), 0, 1))
    return Leaning(spread, evening, centre, (high - low) / 2, tails, lean)


def _stretched(spread: Floats, unit: float) -> Floats:
    return np.asarray(unit * (spread / unit) ** STRETCH)


def _trust(n_sales: float, n_for_half: int) -> float:
    return n_sales / (n_sales + n_for_half)
