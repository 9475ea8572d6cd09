"""Cross-validation inside the training rows."""

from collections.abc import Iterator

import numpy as np

from avmledger.arrays import Ints
from avmledger.audit.inputs import Properties
from avmledger.errors import InputError


def owners_of(properties: Properties, rows: Ints) -> Ints:
    """Each row's property, numbered by first sale among these rows: no other row plays a part."""
    if properties.property_codes is None:
        return np.arange(len(rows))
    codes = properties.property_codes.take(rows)
    _, first_sales, by_code = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_sales))[by_code]


def assign_folds(owners: Ints, n_folds: int, seed: int) -> Ints:
    """Each sale's fold, from 0. One property's sales share a fold, and no fold is empty."""
    n_owners = int(owners.max(initial=0)) + 1
    if n_owners < 2:
        raise InputError("There are too few sales: cross-validation needs at least two properties.")
    # A stream of its own: the same seed has already shuffled the sales into roles.
    return (np.random.default_rng([seed, n_folds]).permutation(n_owners) % n_folds)[owners]


def fold_positions(folds: Ints) -> Iterator[tuple[Ints, Ints]]:
    """For each fold in turn, the positions to fit on and the positions held out."""
    for fold in range(int(folds.max()) + 1):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
