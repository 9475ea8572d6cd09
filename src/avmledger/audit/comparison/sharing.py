"""One fit for several candidates, wherever that gives the valuations of separate fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from avmledger.arrays import Floats


@dataclass(frozen=True)
class Matrices:
    """A fold as the estimators see it."""

    training: Floats
    price: Floats
    scored: Floats


def fit_alone(estimator: Any, fold: Matrices) -> Floats:
    return np.asarray(estimator.fit(fold.training, fold.price).predict(fold.scored), np.float64)


def _first_trees(forests: Sequence[Any], fold: Matrices) -> list[Floats]:
    """Trees draw their seeds in turn, so a smaller forest is the start of a larger one."""
    largest = max(forests, key=lambda forest: forest.n_estimators).fit(fold.training, fold.price)
    scored, total = fold.scored.astype(np.float32), np.zeros(len(fold.scored))
    by_size = dict.fromkeys((forest.n_estimators for forest in forests), total)
    for size, tree in enumerate(largest.estimators_, 1):
        total = total + tree.predict(scored)
        if size in by_size:
            by_size[size] = total / size
    return [by_size[forest.n_estimators] for forest in forests]


def _first_rounds(boosters: Sequence[Any], fold: Matrices) -> list[Floats]:
    """No round of boosting depends on how many follow it."""
    longest = max(boosters, key=lambda booster: booster.max_iter).fit(fold.training, fold.price)
    lengths = [min(booster.max_iter, longest.n_iter_) for booster in boosters]
    stages = enumerate(longest.staged_predict(fold.scored), 1)
    by_length = {length: values for length, values in stages if length in lengths}
    return [by_length[length] for length in lengths]


def _nearest_first(models: Sequence[Any], fold: Matrices) -> list[Floats]:
    """The nearest few are the start of the nearest many, unless a tie falls at the cut."""
    most = max(model.n_neighbors for model in models) + 1
    if most >= len(fold.price) // 2:  # From here on scikit-learn searches in another way.
        return [fit_alone(model, fold) for model in models]
    searcher = clone(models[0]).set_params(n_neighbors=most).fit(fold.training, fold.price)
    distances, neighbours = searcher.kneighbors(fold.scored)
    values = []
    for model in models:
        k = model.n_neighbors
        if np.isclose(distances[:, k - 1], distances[:, k], rtol=1e-12, atol=0).any():
            values.append(fit_alone(model, fold))
        else:
            weights = _inverse(distances[:, :k]) if model.weights == "distance" else None
            values.append(np.average(fold.price[neighbours[:, :k]], axis=1, weights=weights))
    return values


def _inverse(distances: Floats) -> Floats:
    """A sale at no distance takes all the weight, shared with any other such sale."""
    is_match = distances == 0
    with np.errstate(divide="ignore"):
        return np.where(is_match.any(axis=1, keepdims=True), is_match, 1 / distances)


@dataclass(frozen=True)
class Sharing:
    params: tuple[str, ...]  # Candidates that differ in these alone can be valued together.
    value: Callable[[Sequence[Any], Matrices], list[Floats]]


SHARING = {
    "forest": Sharing(("n_estimators",), _first_trees),
    "boosted": Sharing(("max_iter",), _first_rounds),
    "knn": Sharing(("n_neighbors", "weights"), _nearest_first),
}
