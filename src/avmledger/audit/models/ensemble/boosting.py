"""Boosted trees, fitted once for each fold and averaged."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from avmledger.arrays import Floats, Ints
from avmledger.audit.models.folds import assign_folds, fold_positions

N_FOLDS = 4
MANY_SALES = 5000


@dataclass(frozen=True)
class Boosters:
    estimators: list[Any]

    def predict(self, features: Floats) -> Floats:
        return np.asarray(np.mean([each.predict(features) for each in self.estimators], axis=0))


def fit_boosters(
    features: Floats, target: Floats, owners: Ints, seed: int
) -> tuple[Boosters, Floats]:
    """The boosters and their out-of-fold estimates."""
    many = len(target) > MANY_SALES
    estimators, out_of_fold = [], np.empty(len(target))
    for fold, (kept, held_out) in enumerate(fold_positions(assign_folds(owners, N_FOLDS, seed))):
        estimator = HistGradientBoostingRegressor(
            max_iter=int(np.clip(4 * np.sqrt(len(target)), 30, 250)),
            learning_rate=0.08,
            max_leaf_nodes=24 if many else 8,
            max_bins=255 if many else 63,
            min_samples_leaf=int(np.clip(len(target) // 20, 2, 10)),
            max_features=0.3,
            early_stopping=False,
            random_state=seed + fold,
        )
        estimators.append(estimator.fit(features[kept], target[kept]))
        out_of_fold[held_out] = estimator.predict(features[held_out])
    return Boosters(estimators), out_of_fold
