"""Finding sales with a feature so far from every other sale's that one of them can bend a fit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.inputs import Properties

LEAST_GAP = 3  # In ranges of the sales before the gap.
_ONE_IN = 50  # More far sales than one in so many are a market of their own.


class FarSale(NamedTuple):
    row: int
    feature: str
    value: float
    nearest: float  # Among the sales that are not far.


def find_far_sales(properties: Properties) -> Iterator[FarSale]:
    """By the features alone: no price plays a part."""
    for name, column in zip(properties.number_names, properties.numbers.T, strict=True):
        column = np.ascontiguousarray(column)
        known = column[~np.isnan(column)]
        if len(known) < 10:
            continue
        n_outer = max(1, len(known) // _ONE_IN)
        ends = {sign: _highest(sign * known, n_outer + 1) for sign in (1, -1)}
        for sign, outer in ends.items():
            edges, beyond = outer[:-1], outer[1:]
            with np.errstate(over="ignore", invalid="ignore"):
                ranges = edges + ends[-sign][0]
                is_far = (ranges > 0) & (beyond - edges > LEAST_GAP * ranges)
            for edge in edges[is_far][:1]:
                for row in np.flatnonzero(sign * column > edge).tolist():
                    yield FarSale(row, name, float(column[row]), float(sign * edge))


def _highest(values: Floats, n: int) -> Floats:
    """In rising order, without sorting the rest. Reorders `values`."""
    values.partition(-n)
    return np.sort(values[-n:])
