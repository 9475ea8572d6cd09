"""The expected size of a valuation's error on the log scale, learnt from held-out errors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import GammaRegressor

from avmledger.arrays import Floats
from avmledger.audit.methods.held_out import HeldOut
from avmledger.audit.models.encoding import centre_and_scale
from avmledger.audit.models.evidence import Evidence
from avmledger.audit.models.robust import typical_error
from avmledger.audit.models.trees import BaggedTrees, bag_trees

LEAST_ERROR = 1e-6
SMALLEST, LARGEST = 0.02, 6.0  # In typical errors. One wild sale should not widen its neighbours.
MAX_SDS = 4.0
FEATURE_WEIGHT = 0.25  # Against a signal's 1, so the penalty bears harder on plain features.
PENALTY = 20.0
POWER = 1.5  # Of the errors that are averaged: the large ones decide an interval.
TREES_SHARE = 0.6
MIN_LEAF = 3


@dataclass(frozen=True)
class Clues:
    """Evidence and valuation as one standardised matrix, with the features scaled down."""

    middle: float
    means: Floats
    sds: Floats

    @classmethod
    def fit(cls, valuation: Floats, evidence: Evidence) -> Clues:
        middle = float(np.log(valuation).mean())
        return cls(middle, *centre_and_scale(_side_by_side(valuation, evidence, middle)))

    def __call__(self, valuation: Floats, evidence: Evidence) -> Floats:
        matrix = (_side_by_side(valuation, evidence, self.middle) - self.means) / self.sds
        np.clip(matrix, -MAX_SDS, MAX_SDS, out=matrix)
        matrix[:, : evidence.features.shape[1]] *= FEATURE_WEIGHT
        return matrix


@dataclass(frozen=True)
class Spread:
    """A weighted geometric mean of a log-linear model's and extra trees' expected error."""

    unit: float
    log_linear: Any
    trees: BaggedTrees
    clues: Clues

    def predict(self, clues: Floats) -> Floats:
        return self.blend(clues, self.trees.predict(clues))

    def blend(self, clues: Floats, by_trees: Floats) -> Floats:
        size = (self.log_linear.predict(clues) ** (1 - TREES_SHARE) * by_trees**TREES_SHARE) ** (
            1 / POWER
        )
        return np.asarray(self.unit * np.clip(size, SMALLEST, LARGEST))


def log_errors(held_out: HeldOut) -> Floats:
    return np.log(held_out.price) - np.log(held_out.valuation)


def fit_spread(held_out: HeldOut) -> tuple[Spread, Floats]:
    """The model of the spread, and the held-out sales' own spreads."""
    errors = log_errors(held_out)
    # The mean keeps a scale where most errors are nil, as with many identical units.
    unit = typical_error(errors, max(LEAST_ERROR, float(np.abs(errors).mean()) / 2))
    sizes = np.clip(np.abs(errors) / unit, SMALLEST, LARGEST) ** POWER
    clues = Clues.fit(held_out.valuation, held_out.evidence)
    matrix = clues(held_out.valuation, held_out.evidence)
    log_linear = GammaRegressor(alpha=PENALTY / len(sizes), max_iter=1000).fit(matrix, sizes)
    trees, votes = bag_trees(matrix, sizes, held_out.owners, MIN_LEAF, held_out.seed)
    spread = Spread(unit, log_linear, trees, clues)
    return spread, spread.blend(matrix, votes)


def _side_by_side(valuation: Floats, evidence: Evidence, middle: float) -> Floats:
    level = np.log(valuation) - middle
    return np.column_stack([evidence.features, evidence.signals, level, np.abs(level)])
