"""The size of a typical error, unmoved by a few wild sales."""

import numpy as np

from avmledger.arrays import Floats

SD_PER_MEDIAN_ERROR = 1.4826  # For normal errors.
OUTLYING_ERRORS = 2.2


def typical_error(errors: Floats, least: float) -> float:
    """A standard deviation from the median error. `least` keeps a perfect fit from giving 0."""
    return max(least, SD_PER_MEDIAN_ERROR * float(np.median(np.abs(errors))))


def outlying(errors: Floats, least: float) -> Floats:
    """How many times the usual variance each error calls for: 1 unless it is an outlier."""
    return np.asarray(
        np.maximum(1, np.abs(errors) / (OUTLYING_ERRORS * typical_error(errors, least))) ** 2
    )
