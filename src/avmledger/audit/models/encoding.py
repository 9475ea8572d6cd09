"""Features as one numeric matrix, prepared from training rows alone."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.linear import (
    category_slots,
    require_finite,
    seen_slots,
    slot_starts,
    varies,
)

MAX_INDICATOR_CELLS = 1 << 26  # Half a gigabyte. Past it, the rarest categories get no column.


@dataclass(frozen=True)
class Encoder:
    """Standardised numbers, then a 0/1 column for each category seen in training.

    A missing value takes the training rows' most frequent one, the smallest if several tie.
    """

    modes: Floats
    means: Floats
    sds: Floats
    column_of_slot: Ints  # Among the 0/1 columns, or -1 for a category that has none.

    @classmethod
    def fit(cls, properties: Properties, rows: Ints) -> Encoder:
        numbers = properties.numbers.take(rows, axis=0)
        modes = np.array([_most_frequent(column) for column in numbers.T])
        np.copyto(numbers, modes, where=np.isnan(numbers))
        return cls(modes, *centre_and_scale(numbers), _indicator_columns(properties, rows))

    def transform(self, properties: Properties, rows: Ints) -> Floats:
        numbers, width = properties.numbers.take(rows, axis=0), len(self.means)
        # Estimators refuse a matrix without columns; a column of zeros tells them as little.
        n_columns = max(1, width + int(self.column_of_slot.max(initial=-1)) + 1)
        matrix = np.zeros((len(rows), n_columns))
        matrix[:, :width] = (
            np.where(np.isnan(numbers), self.modes, numbers) - self.means
        ) / self.sds
        for slots in category_slots(properties, rows):
            columns = self.column_of_slot.take(slots)
            matrix[np.flatnonzero(columns >= 0), width + columns[columns >= 0]] = 1.0
        return matrix


def centre_and_scale(columns: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, which is 1 for a constant column."""
    with np.errstate(over="ignore", invalid="ignore"):
        means, sds = columns.mean(axis=0), columns.std(axis=0)
    require_finite(sds)
    # The mean of a constant such as 0.1 rounds, which leaves it a tiny standard deviation.
    return means, np.where(varies(means, np.ptp(columns, axis=0)) & (sds > 0), sds, 1.0)


def _most_frequent(column: Floats) -> float:
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    return float(values[counts.argmax()]) if len(values) else 0.0


def _indicator_columns(properties: Properties, rows: Ints) -> Ints:
    starts = slot_starts(properties)
    counts = np.bincount(category_slots(properties, rows).ravel(), minlength=starts[-1])
    seen = seen_slots(properties, counts)
    commonest = np.argsort(-counts[seen], kind="stable")[: MAX_INDICATOR_CELLS // len(rows)]
    column_of_slot = np.full(starts[-1], -1)
    column_of_slot[np.sort(seen[commonest])] = np.arange(len(commonest))
    for missing, end in pairwise(starts):
        if end > missing + 1:
            mode = missing + 1 + counts[missing + 1 : end].argmax()
            column_of_slot[missing] = column_of_slot[mode]
    return column_of_slot
