"""Finding sales with a feature so far from every other sale's that one of them can bend a fit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from avmledger.audit.inputs import Properties

LEAST_GAP = 3  # In ranges of the sales before the gap.
_ONE_IN = 50  # More far sales than one in so many are a market of their own.
_PROBE_ROWS = 1_000


class FarSale(NamedTuple):
    row: int
    feature: str
    value: float
    nearest: float  # Among the sales that are not far.


def find_far_sales(properties: Properties) -> Iterator[FarSale]:
    """By the features alone: no price plays a part."""
    numbers = properties.numbers
    with np.errstate(over="ignore", invalid="ignore"):
        spans = np.fmax.reduce(numbers) - np.fmin.reduce(numbers)
    for name, column, span in zip(properties.number_names, numbers.T, spans, strict=True):
        probe = column[:: 1 + len(column) // _PROBE_ROWS]
        probe = np.sort(probe[~np.isnan(probe)])
        # Most columns span too little to hold such a gap, and need no sorting.
        trimmed = probe[1 + len(probe) // 20 : -1 - len(probe) // 20]
        if len(trimmed) and span <= (1 + LEAST_GAP) * (trimmed[-1] - trimmed[0]):
            continue
        ordered = np.sort(column[~np.isnan(column)])
        n_outer = max(1, len(ordered) // _ONE_IN)
        for sign in (1, -1) if len(ordered) >= 10 else ():
            values = (sign * ordered)[::sign]
            edges, beyond = values[-n_outer - 1 : -1], values[-n_outer:]
            ranges = edges - values[n_outer]
            for edge in edges[(ranges > 0) & (beyond - edges > LEAST_GAP * ranges)][:1]:
                for row in np.flatnonzero(sign * column > edge).tolist():
                    yield FarSale(row, name, float(column[row]), float(sign * edge))
