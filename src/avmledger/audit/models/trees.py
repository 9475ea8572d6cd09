"""Bagged extra trees that hold out whole properties, so each training sale has a fair estimate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from avmledger.arrays import Floats, Ints
from avmledger.audit.models.rounding import COARSE, on_grid

FEWEST_TREES, MOST_TREES = 48, 120
SALES_TIMES_TREES = 60_000  # Between those limits: few sales make noisy trees, but quick ones.
MAX_PROPERTIES_IN_BAG = 8000


@dataclass(frozen=True)
class BaggedTrees:
    trees: list[Any]

    def predict(self, features: Floats) -> Floats:
        singles = _singles(features)
        return np.asarray(np.mean([_votes(tree, singles) for tree in self.trees], axis=0))


def bag_trees(
    features: Floats, target: Floats, owners: Ints, min_leaf: int, seed: int
) -> tuple[BaggedTrees, Floats]:
    """The trees, and for each sale the mean vote of those that never saw its property.

    The features and the target should be of about unit size.
    """
    generator, singles = np.random.default_rng([seed, min_leaf]), _singles(features)
    target, n_owners = on_grid(target, COARSE), int(owners.max()) + 1
    trees, (counts, totals) = [], np.zeros((2, len(target)))
    stream = np.random.RandomState(generator.integers(2**31))  # Seeding each tree is slow.
    for _ in range(int(np.clip(SALES_TIMES_TREES // len(target), FEWEST_TREES, MOST_TREES))):
        drawn = generator.integers(n_owners, size=min(n_owners, MAX_PROPERTIES_IN_BAG))
        weights = np.bincount(drawn, minlength=n_owners)[owners].astype(np.float64)
        tree = ExtraTreeRegressor(max_features=0.35, min_samples_leaf=min_leaf, random_state=stream)
        with config_context(skip_parameter_validation=True):
            trees.append(tree.fit(singles, target, sample_weight=weights, check_input=False))
        unseen = np.flatnonzero(weights == 0)
        counts[unseen] += 1
        totals[unseen] += _votes(tree, singles[unseen])
    return BaggedTrees(trees), np.where(counts > 0, totals / np.maximum(counts, 1), target.mean())


def _votes(tree: Any, singles: np.ndarray) -> Floats:
    return np.asarray(tree.tree_.predict(singles).ravel())


def _singles(features: Floats) -> np.ndarray:
    return np.ascontiguousarray(on_grid(features, COARSE), dtype=np.float32)
