"""Which sales are held out, which fold each of the others is in, and each fold's features."""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.encoding import Encoder
from avmledger.audit.models.folds import assign_folds, owners_of
from avmledger.errors import InputError
from avmledger.wording import counted

N_FOLDS = 10
HELD_OUT = -1  # In place of a fold. Its training rows are those of all the folds.
SEED = 0
MIN_PROPERTIES = 40  # Three in each fold, and ten held out.
_QUARTERS = 4


@dataclass(frozen=True)
class Design:
    """All that a worker needs to fit any candidate on any fold."""

    properties: Properties
    price: Floats
    folds: Ints  # For each sale: from 0, or HELD_OUT.
    encoders: dict[int, Encoder]

    def rows(self, fold: int) -> tuple[Ints, Ints]:
        """The sales to fit on, and the sales to score."""
        return _training_rows(self.folds, fold), np.flatnonzero(self.folds == fold)


def draw_folds(properties: Properties, price: Floats) -> Ints:
    """Hold out a quarter of the properties, and deal the rest into folds with all their sales."""
    owners = owners_of(properties, np.arange(len(price)))
    if (n_properties := int(owners.max(initial=-1)) + 1) < MIN_PROPERTIES:
        raise InputError(
            f"There are too few sales: a comparison needs {MIN_PROPERTIES} different properties, "
            f"and these are of {counted(n_properties, 'property', 'properties')}."
        )
    tuning = np.flatnonzero(assign_folds(owners, _QUARTERS, SEED) != 0)
    folds = np.full(len(price), HELD_OUT)
    folds[tuning] = assign_folds(owners_of(properties, tuning), N_FOLDS, SEED)
    for fold in range(HELD_OUT, N_FOLDS):
        if np.ptp(price[folds == fold]) == 0:
            where = "the held-out quarter" if fold == HELD_OUT else f"fold {fold}"
            raise InputError(
                f"R² needs prices that differ, but every sale in {where} has the same price: "
                "check --target, or give more sales."
            )
    return folds


def design_of(properties: Properties, price: Floats, folds: Ints) -> Design:
    """Modes, scales and categories are learnt once a fold, for every candidate."""
    encoders = {
        fold: Encoder.fit(properties, _training_rows(folds, fold))
        for fold in range(HELD_OUT, N_FOLDS)
    }
    return Design(properties, price, folds, encoders)


def _training_rows(folds: Ints, fold: int) -> Ints:
    return np.flatnonzero((folds != fold) & (folds != HELD_OUT))
