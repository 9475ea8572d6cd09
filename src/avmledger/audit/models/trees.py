"""Bagged extra trees that hold out whole properties, so each training sale has a fair estimate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.tree import ExtraTreeRegressor

from avmledger.arrays import Floats, Ints

N_TREES = 80
MAX_PROPERTIES_IN_BAG = 30_000


@dataclass(frozen=True)
class Votes:
    mean: Floats
    sd: Floats


@dataclass(frozen=True)
class BaggedTrees:
    trees: list[Any]

    def predict(self, features: Floats) -> Votes:
        singles = _singles(features)
        votes = np.array([tree.predict(singles, check_input=False) for tree in self.trees])
        return Votes(votes.mean(axis=0), votes.std(axis=0))


def bag_trees(
    features: Floats, target: Floats, owners: Ints, min_leaf: int, seed: int
) -> tuple[BaggedTrees, Votes]:
    """The trees, and for each sale the votes of those that never saw its property."""
    generator, singles = np.random.default_rng([seed, min_leaf]), _singles(features)
    n_owners = int(owners.max()) + 1
    trees, (counts, totals, squares) = [], np.zeros((3, len(target)))
    for _ in range(N_TREES):
        drawn = generator.integers(n_owners, size=min(n_owners, MAX_PROPERTIES_IN_BAG))
        weights = np.bincount(drawn, minlength=n_owners)[owners].astype(np.float64)
        tree = ExtraTreeRegressor(
            max_features=0.35, min_samples_leaf=min_leaf, random_state=generator.integers(2**31)
        )
        trees.append(tree.fit(singles, target, sample_weight=weights, check_input=False))
        unseen = np.flatnonzero(weights == 0)
        votes = tree.predict(singles[unseen], check_input=False)
        counts[unseen] += 1
        totals[unseen] += votes
        squares[unseen] += votes**2
    mean = totals / np.maximum(counts, 1)
    variance = np.maximum(squares / np.maximum(counts, 1) - mean**2, 0)
    return BaggedTrees(trees), Votes(mean, np.sqrt(variance))


def _singles(features: Floats) -> np.ndarray:
    limit = float(np.finfo(np.float32).max)
    return np.ascontiguousarray(np.clip(features, -limit, limit), dtype=np.float32)
