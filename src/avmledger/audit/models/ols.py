"""Minimum-norm least squares on standardised training rows, in NumPy alone.

The normal equations are fast, but square the condition number. Their answer stands only if each
direction is either well determined or shown by the rows to be null. Otherwise QR decides.
"""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.interface import chunks
from avmledger.audit.models.linear import (
    EPSILON,
    category_slots,
    require_finite,
    slot_names,
    slot_starts,
    varies,
    weighted_sums,
    zero_missing,
)
from avmledger.audit.models.moments import Moments, training_moments
from avmledger.audit.results import Terms
from avmledger.errors import InputError

WELL_DETERMINED = 1e-7  # Of the largest eigenvalue: nine digits survive.
NULL = 1e-12  # Of the largest singular value: no more than the rounding of the features themselves.
MAX_LABELS = 5000  # Memory grows with their square, and time with their cube.
ROWS_IN_QR = 4096
CELLS_IN_NULL_CHECK = 1 << 20


def fit_terms(properties: Properties, rows: Ints, target: Floats) -> Terms:
    _require_few_labels(properties)
    intercept = target.sum() / len(rows)
    target = target - intercept
    with np.errstate(over="ignore", invalid="ignore"):
        moments = training_moments(properties, rows, target)
    require_finite(moments.gram)
    sds = np.sqrt(np.maximum(moments.gram.diagonal(), 0) / len(rows))
    varying = varies(moments.means, sds)
    sds[~varying] = 1.0
    design = _Design(properties, rows, moments, varying / sds)
    coefficients = design.solve_normal_equations()
    if coefficients is None:
        coefficients = design.solve_by_qr(target)
    by_slot = slot_names(properties)
    indicators = [by_slot[slot] for slot in moments.slots.tolist()]
    return Terms(
        features=(None, *properties.number_names, *(name for name, _ in indicators)),
        categories=(
            None,
            *(None for _ in properties.number_names),
            *(label for _, label in indicators),
        ),
        means=np.concatenate([[0.0], moments.means]),
        sds=np.concatenate([[1.0], sds]),
        coefficients=np.concatenate([[intercept], np.where(varying, coefficients, 0.0)]),
    )


def _require_few_labels(properties: Properties) -> None:
    sizes = [len(labels) for labels in properties.category_labels]
    if sum(sizes) > MAX_LABELS:
        raise InputError(
            f"Least squares takes at most {MAX_LABELS:,} categories, not {sum(sizes):,}: ignore "
            f"'{properties.category_names[sizes.index(max(sizes))]}' or choose another model."
        )


@dataclass(frozen=True)
class _Design:
    """The standardised training matrix, never held whole."""

    properties: Properties
    rows: Ints
    moments: Moments
    scales: Floats  # 1 / sd, or 0 for a constant column.

    @property
    def cutoff(self) -> float:
        return max(NULL, EPSILON * max(len(self.rows), len(self.scales)))

    def solve_normal_equations(self) -> Floats | None:
        if not self.scales.any():
            return np.zeros(len(self.scales))
        if len(self.scales) > len(self.rows):
            return None
        gram = self.moments.gram * self.scales * self.scales[:, None]
        # Constant columns are set apart, so that they cause no search for null directions.
        constant = np.flatnonzero(self.scales == 0)
        gram[constant, constant] = len(self.rows)
        eigenvalues, directions = np.linalg.eigh(gram)
        n_weak = int(eigenvalues.searchsorted(WELL_DETERMINED * eigenvalues[-1]))
        if (
            n_weak
            and self._squared_length(directions[:, :n_weak]) > self.cutoff**2 * eigenvalues[-1]
        ):
            return None
        strong = directions[:, n_weak:]
        along = (self.moments.with_target * self.scales) @ strong / eigenvalues[n_weak:]
        return np.asarray(strong @ along)

    def solve_by_qr(self, target: Floats) -> Floats:
        """The triangle of [design, target] has the design's singular values and least squares."""
        triangle = np.empty((0, len(self.scales) + 1))
        for chunk in chunks(len(self.rows), ROWS_IN_QR):
            block = np.column_stack([self._dense(self.rows[chunk]), target[chunk]])
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"))
        return np.asarray(np.linalg.lstsq(triangle[:, :-1], triangle[:, -1], rcond=self.cutoff)[0])

    def _squared_length(self, directions: Floats) -> float:
        """The sum of squares of design @ directions, from the rows themselves."""
        width, means = len(self.properties.number_names), self.moments.means
        weights = directions * self.scales[:, None]
        by_slot = np.zeros((slot_starts(self.properties)[-1], weights.shape[1]))
        by_slot[self.moments.slots] = weights[width:]
        total = 0.0
        for chunk in chunks(len(self.rows), CELLS_IN_NULL_CHECK // weights.shape[1]):
            rows = self.rows[chunk]
            sums = weighted_sums(self.properties, rows, means[:width], weights[:width], by_slot)
            sums -= means[width:] @ weights[width:]
            total += float(np.vdot(sums, sums))
        return total

    def _dense(self, rows: Ints) -> Floats:
        indicators = np.zeros((len(rows), slot_starts(self.properties)[-1]))
        indicators[np.arange(len(rows)), category_slots(self.properties, rows)] = 1.0
        raw = np.hstack(
            [self.properties.numbers.take(rows, axis=0), indicators[:, self.moments.slots]]
        )
        return zero_missing(raw - self.moments.means) * self.scales
