"""What an audit works on: properties, a recipe and one partition."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avmledger.arrays import Dates, Floats, Ints

TRAIN, CALIBRATION, TEST, UNUSED = range(4)
# Raised when fits change their figures, so that a replay knows how a recorded run was made.
# 2: least squares limits its valuations on the log scale, and pipelines get categorical columns.
# 3: `ensemble`, `normalized` and `adaptive` have new recipes.
MODELS_VERSION = 3
NEW_RECIPES = 3  # Fits of those three from before this version cannot be reproduced.


@dataclass(frozen=True, kw_only=True)
class Properties:
    """All that a model may know about some properties: everything but their prices."""

    numbers: Floats  # Properties by numeric features, C order. NaN is missing.
    number_names: tuple[str, ...]
    codes: Ints  # Properties by categorical features: positions in `category_labels`, or -1.
    category_names: tuple[str, ...]
    category_labels: tuple[tuple[str, ...], ...]
    property_codes: Ints | None = None  # Equal for sales of one property, which share a fold.
    supplied: Floats | None = None  # Someone else's valuations, for the model `supplied`.
    stated_doubt: Floats | None = None  # Properties by what the supplier says of its own errors.
    calibration_groups: Ints | None = None  # From 0, for calibration by a column.

    def __len__(self) -> int:
        return len(self.numbers)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to get from training and calibration sales to intervals."""

    model: Any  # A built-in model's name, or an unfitted scikit-learn estimator.
    params: dict[str, Any] = field(default_factory=dict)
    method: str
    level: Fraction
    by_value_band: bool = False
    models_version: int = MODELS_VERSION


@dataclass(frozen=True)
class Split:
    """One partition of the sales."""

    regime: str
    seed: int | None
    roles: NDArray[np.uint8]  # TRAIN, CALIBRATION, TEST or UNUSED for each sale.
    sold_on: Dates | None = None  # Each sale's date, where the roles follow one another in time.

    def rows(self, role: int) -> Ints:
        return np.flatnonzero(self.roles == role)
