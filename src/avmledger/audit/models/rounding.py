"""Rounding that makes a fit the same on any processor.

Processors and BLAS kernels disagree in the last digits. Smooth arithmetic keeps that small, but a
tree turns it into another split, and a search into another answer. So whatever feeds one is put
on a grid far coarser than the disagreement, and far finer than anything that matters.
"""

import numpy as np

from avmledger.arrays import Floats

FINE, COARSE = 2.0**-18, 2.0**-7  # Powers of two, so that sums on the grid are exact.


def on_grid(values: Floats | float, step: float) -> Floats:
    return np.asarray(np.rint(np.divide(values, step)) * step)
