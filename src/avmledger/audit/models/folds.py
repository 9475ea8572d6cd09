"""Cross-validation inside the training rows."""

from collections.abc import Iterator

import numpy as np

from avmledger.arrays import Ints
from avmledger.audit.problem import Properties
from avmledger.errors import InputError


def assign_folds(properties: Properties, rows: Ints, n_folds: int, seed: int) -> Ints:
    """Each row's fold, from 0. One property's sales share a fold, and no fold is empty."""
    owners = rows if properties.property_codes is None else properties.property_codes.take(rows)
    _, first_sales, owner_of_row = np.unique(owners, return_index=True, return_inverse=True)
    if len(first_sales) < 2:
        raise InputError("There are too few sales: cross-validation needs at least two properties.")
    # Dealt in order of first sale, so that the codes of properties outside `rows` play no part.
    folds = np.empty(len(first_sales), dtype=np.intp)
    # A stream of its own: the same seed has already shuffled the sales into roles.
    dealt = np.random.default_rng([seed, n_folds]).permutation(len(first_sales)) % n_folds
    folds[np.argsort(first_sales)] = dealt
    return folds[owner_of_row]


def fold_positions(folds: Ints) -> Iterator[tuple[Ints, Ints]]:
    """For each fold in turn, the positions to fit on and the positions held out."""
    for fold in range(int(folds.max()) + 1):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
