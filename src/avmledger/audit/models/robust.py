"""The size of a typical error, unmoved by a few wild sales."""

import numpy as np

from avmledger.arrays import Floats

SD_PER_MEDIAN_ERROR = 1.4826  # For normal errors.


def typical_error(errors: Floats, least: float) -> float:
    """A standard deviation from the median error. `least` keeps a perfect fit from giving 0."""
    return max(least, SD_PER_MEDIAN_ERROR * float(np.median(np.abs(errors))))
