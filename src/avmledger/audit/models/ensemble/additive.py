"""A robust additive model: ridge regression on the basis, tuned by leave-one-out error."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.ensemble.basis import Basis
from avmledger.audit.models.interface import ROWS_IN_BATCH, chunks
from avmledger.audit.models.robust import typical_error

PENALTIES = np.logspace(-1, 3, 13)
REWEIGHTINGS = 3
BLOCKS_KEPT = 6
HUBER_ERRORS = 2.0
LEAST_ERROR = 0.01  # In standard deviations of ln price, the ensemble's unit.
INTERCEPT = 3.0  # Large enough to escape most of the penalty. Larger would magnify rounding.


@dataclass(frozen=True)
class Description:
    """Properties as the additive model sees them."""

    numbers: Floats  # Standardised.
    effects: Floats  # What each feature adds to the estimate: numbers, then categories.
    estimate: Floats


@dataclass(frozen=True)
class Additive:
    basis: Basis
    centre: Floats
    coefficients: Floats
    intercept: float
    penalty: float

    def columns(self, properties: Properties, rows: Ints) -> Floats:
        return self.basis.columns(properties, rows) - self.centre

    def describe(self, properties: Properties, rows: Ints) -> Description:
        by_feature = self.coefficients[:, None] * self.basis.membership(properties)
        effects = np.empty((len(rows), by_feature.shape[1]))
        for batch in chunks(len(rows), ROWS_IN_BATCH):
            effects[batch] = self.columns(properties, rows[batch]) @ by_feature
        numbers = self.basis.scaler.standardised(properties.numbers.take(rows, axis=0))
        return Description(numbers, effects, self.intercept + effects.sum(axis=1))


def fit_additive(properties: Properties, rows: Ints, target: Floats) -> tuple[Additive, Floats]:
    """The model and its leave-one-out errors."""
    basis = Basis.fit(properties, rows)
    batches = list(chunks(len(rows), ROWS_IN_BATCH))
    total = sum(basis.columns(properties, rows[batch]).sum(axis=0) for batch in batches)
    centre = np.asarray(total) / len(rows)

    @lru_cache(BLOCKS_KEPT)
    def block_at(number: int) -> Floats:
        columns = basis.columns(properties, rows[batches[number]]) - centre
        return np.column_stack([columns, np.full(len(columns), INTERCEPT)])

    def blocks() -> Iterator[tuple[slice, Floats]]:
        return ((batch, block_at(number)) for number, batch in enumerate(batches))

    weights = np.ones(len(rows))
    for _ in range(REWEIGHTINGS):
        gram, with_target = np.zeros((len(centre) + 1,) * 2), np.zeros(len(centre) + 1)
        for batch, block in blocks():
            weighted = block * np.sqrt(weights[batch, None])
            gram += weighted.T @ weighted
            with_target += (weights[batch] * target[batch]) @ block
        eigenvalues, directions = np.linalg.eigh(gram)
        shrinkage = 1 / (eigenvalues[:, None] + PENALTIES)
        solutions = (with_target @ directions)[:, None] * shrinkage
        by_penalty = np.empty((len(rows), len(PENALTIES)))
        for batch, block in blocks():
            rotated = block @ directions
            leverage = weights[batch, None] * (rotated**2 @ shrinkage)
            by_penalty[batch] = (target[batch, None] - rotated @ solutions) / (1 - leverage)
        best = int((weights @ by_penalty**2).argmin())
        errors = by_penalty[:, best].copy()
        limit = HUBER_ERRORS * typical_error(errors, LEAST_ERROR)
        weights = limit / np.maximum(np.abs(errors), limit)
    solution = directions @ solutions[:, best]
    return Additive(basis, centre, solution[:-1], solution[-1] * INTERCEPT, PENALTIES[best]), errors
