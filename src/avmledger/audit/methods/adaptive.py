"""The recommended method: a learnt spread, and intervals that lean toward the likelier miss."""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.methods.held_out import HeldOut, learn_shape
from avmledger.audit.methods.interface import Calibrated, Task
from avmledger.audit.methods.split_conformal import calibrate_shape
from avmledger.audit.methods.spread import Spread, fit_spread, log_errors
from avmledger.audit.models.evidence import Evidence
from avmledger.audit.models.trees import BaggedTrees, bag_trees
from avmledger.audit.results import Prediction

LOG_SCALE = True
SALES_TO_HALF_TRUST_SKEW = 500
TAIL_START, TAIL_END = 0.8, 2.5  # In standard deviations of the scaled errors.
LEAN = 1.25  # Half-widths of shift for each unit of expected tail.
MIN_LEAF = 15


@dataclass(frozen=True)
class Leaning:
    """An interval that runs from `centre − half_width` to `centre + half_width` spreads."""

    spread: Spread
    centre: float
    half_width: float
    tails: BaggedTrees

    def __call__(self, valuation: Floats, evidence: Evidence) -> Prediction:
        clues = self.spread.clues(valuation, evidence)
        spread = self.spread.predict(clues)
        centre = self.centre + LEAN * self.half_width * self.tails.predict(clues).mean
        low = valuation * np.exp((centre - self.half_width) * spread)
        high = valuation * np.exp((centre + self.half_width) * spread)
        return Prediction(valuation, low, high, spread)


def calibrate(task: Task) -> Calibrated:
    level = float(task.recipe.level)
    shape = learn_shape(task.training(LOG_SCALE), lambda errors: _fit_leaning(errors, level))
    return calibrate_shape(task, shape, LOG_SCALE)


def _fit_leaning(held_out: HeldOut, level: float) -> Leaning:
    spread, own_spreads = fit_spread(held_out)
    scaled = log_errors(held_out) / own_spreads
    low, high = np.quantile(scaled, [(1 - level) / 2, (1 + level) / 2])
    trust = len(scaled) / (len(scaled) + SALES_TO_HALF_TRUST_SKEW)
    in_sds = np.abs(scaled) / max(float(scaled.std()), 1e-9)
    tail = np.sign(scaled) * (np.clip(in_sds, TAIL_START, TAIL_END) - TAIL_START)
    clues = spread.clues(held_out.valuation, held_out.evidence)
    tails, _ = bag_trees(clues, tail - tail.mean(), held_out.owners, MIN_LEAF, held_out.seed)
    return Leaning(spread, trust * (low + high) / 2, (high - low) / 2, tails)
