"""Names for the NumPy arrays that pass between the layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Dates = NDArray[np.datetime64]
Texts = NDArray[np.object_]

DAY, NO_DATE = np.timedelta64(1, "D"), np.datetime64("NaT", "D")
