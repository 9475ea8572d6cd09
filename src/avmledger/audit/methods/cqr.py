"""Conformalised quantile regression, with quantiles boosted from the model's own valuation.

Romano, Patterson and Candès, "Conformalized quantile regression" (2019).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from avmledger.arrays import Floats
from avmledger.audit.methods.held_out import HeldOut, learn_shape
from avmledger.audit.methods.interface import Calibrated, Task
from avmledger.audit.methods.split_conformal import calibrate_shape
from avmledger.audit.models.evidence import Evidence
from avmledger.audit.results import Prediction

LOG_SCALE = False


@dataclass(frozen=True)
class Quantiles:
    """Two models of price − valuation. Where they cross, the smaller is the low end."""

    estimators: list[Any]

    def __call__(self, valuation: Floats, evidence: Evidence) -> Prediction:
        clues = _clues(valuation, evidence)
        first, second = (valuation + estimator.predict(clues) for estimator in self.estimators)
        return Prediction(valuation, np.minimum(first, second), np.maximum(first, second))


def calibrate(task: Task) -> Calibrated:
    level = float(task.recipe.level)
    shape = learn_shape(task.training(LOG_SCALE), lambda errors: _fit_quantiles(errors, level))
    return calibrate_shape(task, shape, LOG_SCALE)


def _fit_quantiles(held_out: HeldOut, level: float) -> Quantiles:
    clues = _clues(held_out.valuation, held_out.evidence)
    errors = held_out.price - held_out.valuation
    estimators = [
        HistGradientBoostingRegressor(
            loss="quantile",
            quantile=quantile,
            max_iter=int(np.clip(2 * np.sqrt(len(errors)), 20, 200)),
            max_leaf_nodes=6,
            min_samples_leaf=30,  # A leaf's tail quantile needs more sales than its mean would.
            early_stopping=False,
            random_state=held_out.seed,
        ).fit(clues, errors)
        for quantile in ((1 - level) / 2, (1 + level) / 2)
    ]
    return Quantiles(estimators)


def _clues(valuation: Floats, evidence: Evidence) -> Floats:
    return np.column_stack([evidence.features, evidence.signals, valuation])
