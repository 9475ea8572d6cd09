"""A robust additive model: ridge regression on the basis, tuned by leave-one-out error."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.ensemble.basis import Basis
from avmledger.audit.models.interface import ROWS_IN_BATCH, chunks
from avmledger.audit.models.robust import typical_error

PENALTIES = np.logspace(-1, 3, 13)
REWEIGHTINGS = 3
HUBER_ERRORS = 2.0
LEAST_ERROR = 0.01  # In standard deviations of ln price, the ensemble's unit.
INTERCEPT = 100.0  # A constant column so large that the penalty barely touches it.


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
    centre = np.sum([basis.columns(properties, rows[b]).sum(axis=0) for b in batches], 0) / len(
        rows
    )

    def blocks() -> Iterator[tuple[slice, Floats]]:
        for batch in batches:
            columns = basis.columns(properties, rows[batch]) - centre
            yield batch, np.column_stack([columns, np.full(len(columns), INTERCEPT)])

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
