"""Finding a map in the features, whatever its columns are called, and reading neighbours off it."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from avmledger.arrays import Floats, Ints
from avmledger.audit.models.interface import evenly_spaced

MAX_CANDIDATES = 12
MIN_DISTINCT_VALUES = 20
MAX_SALES_TO_SEARCH = 1800
NEAR, FAR = 8, 30
MAX_OWN_SALES = 10


def find_map(numbers: Floats, errors: Floats, owners: Ints) -> list[int]:
    """The two columns in which neighbours' errors agree best, or none if no two vary enough.

    Even a weak pair is kept: the Gaussian process learns how far to trust it.
    """
    one_sale_each = np.unique(owners, return_index=True)[1]
    sample = evenly_spaced(one_sale_each, MAX_SALES_TO_SEARCH)
    numbers, errors = numbers[sample], errors[sample] - errors[sample].mean()
    n_distinct = np.array([len(np.unique(column)) for column in numbers.T])
    finest = np.argsort(-n_distinct, kind="stable")[:MAX_CANDIDATES]
    best, best_correlation = [], -np.inf
    for pair in combinations(finest[n_distinct[finest] >= MIN_DISTINCT_VALUES].tolist(), 2):
        nearest = KDTree(numbers[:, pair]).query(numbers[:, pair], NEAR + 1)[1]
        around = (errors[nearest] * (nearest != np.arange(len(errors))[:, None])).sum(axis=1)
        correlation = around @ errors / max(np.linalg.norm(around) * np.linalg.norm(errors), 1e-12)
        if correlation > best_correlation:
            best, best_correlation = list(pair), correlation
    return best


@dataclass(frozen=True)
class Neighbours:
    """Training sales on the map."""

    tree: Any
    facts: Floats  # Sales by the quantities to average over a neighbourhood.

    @classmethod
    def fit(cls, places: Floats, facts: Floats) -> Neighbours:
        return cls(KDTree(places), facts)

    def around(self, places: Floats, owners: Ints | None = None) -> Floats:
        """Near and far averages, and how far off the near sales are.

        For the training sales themselves, `owners` keeps each property out of its own average.
        """
        spare = 0 if owners is None else min(MAX_OWN_SALES, int(np.bincount(owners).max()))
        distances, nearest = self.tree.query(places, min(FAR + spare, len(self.facts)))
        if owners is not None:
            others_first = np.argsort(owners[nearest] == owners[:, None], axis=1, kind="stable")
            kept = others_first[:, :-spare]
            distances = np.take_along_axis(distances, kept, axis=1)
            nearest = np.take_along_axis(nearest, kept, axis=1)
        facts = self.facts[nearest]
        return np.column_stack(
            [facts[:, :NEAR].mean(axis=1), facts.mean(axis=1), distances[:, NEAR]]
        )
