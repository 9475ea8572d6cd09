"""Valuing properties from a linear fit's terms, a cache-sized block of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Flags, Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.interface import chunks, to_price
from avmledger.audit.results import Terms
from avmledger.errors import InputError

EPSILON = float(np.finfo(np.float64).eps)
CELLS_IN_CACHE = 32_768


@dataclass(frozen=True)
class LinearModel:
    terms: Terms
    log_scale: bool

    def value(self, properties: Properties, rows: Ints) -> Floats:
        terms = self.terms
        slopes = terms.coefficients / terms.sds
        names = zip(terms.features, terms.categories, strict=True)
        position_of = {key: position for position, key in enumerate(names)}
        _require_features(terms, properties)
        # Position 0 is the intercept, whose slope no column may use.
        intercept, slopes[0] = slopes[0], 0.0
        numeric = [position_of.get((name, None), 0) for name in properties.number_names]
        categorical = [position_of.get(key, 0) for key in slot_names(properties)]
        is_indicator = [label is not None for label in terms.categories]
        predicted = weighted_sums(
            properties,
            rows,
            terms.means.take(numeric),
            slopes.take(numeric),
            slopes.take(categorical),
        )
        predicted += intercept - (slopes * terms.means).compress(is_indicator).sum()
        values = to_price(predicted, self.log_scale)
        return values if terms.limits is None else values.clip(*terms.limits)


def weighted_sums(
    properties: Properties, rows: Ints, centre: Floats, by_number: Floats, by_slot: Floats
) -> Floats:
    """(numbers − centre) @ by_number, plus `by_slot` at each of a row's categories.

    The weights are vectors, or matrices with one column for each sum. Missing numbers add nothing.
    """
    sums = np.empty((len(rows), *by_number.shape[1:]))
    for chunk, block in centred_blocks(properties.numbers, rows, centre):
        np.dot(block, by_number, out=sums[chunk])
        if np.isnan(sums[chunk]).any():
            np.dot(zero_missing(block), by_number, out=sums[chunk])
    if properties.category_names:
        for chunk in chunks(len(rows), CELLS_IN_CACHE):
            for slots in category_slots(properties, rows[chunk]):
                sums[chunk] += by_slot.take(slots, axis=0)
    return sums


def centred_blocks(numbers: Floats, rows: Ints, centre: Floats) -> Iterator[tuple[slice, Floats]]:
    """The rows less `centre`, in one buffer that each block overwrites."""
    size = max(1, min(len(rows), max(256, CELLS_IN_CACHE // max(1, len(centre)))))
    # Subtracting a whole block is several times faster than broadcasting a short row.
    centres = centre[None].repeat(size, axis=0)
    buffer = np.empty_like(centres)
    for chunk in chunks(len(rows), size):
        wanted = rows[chunk]
        block = numbers.take(wanted, axis=0, out=buffer[: len(wanted)], mode="clip")
        block -= centres[: len(wanted)]
        yield chunk, block


def varies(means: Floats, sds: Floats) -> Flags:
    """Which columns differ by more than the rounding of their values."""
    return sds > 4 * EPSILON * np.abs(means)


def require_finite(second_moments: Floats) -> None:
    if not np.isfinite(second_moments).all():
        raise InputError("A feature holds numbers too large to square: rescale or ignore it.")


def zero_missing(block: Floats) -> Floats:
    np.copyto(block, 0.0, where=np.isnan(block))
    return block


def slot_starts(properties: Properties) -> Ints:
    """Where each categorical feature's slots begin, then their total.

    A feature has one slot for "missing or unseen", followed by one for each label.
    """
    return np.cumsum([0, *(len(labels) + 1 for labels in properties.category_labels)])


def slot_names(properties: Properties) -> list[tuple[str, str | None]]:
    """Each slot's feature and label."""
    return [
        (name, label)
        for name, labels in zip(properties.category_names, properties.category_labels, strict=True)
        for label in (None, *labels)
    ]


def seen_slots(properties: Properties, counts: Floats | Ints) -> Ints:
    """The slots of the labels that occur, given each slot's count."""
    seen = counts > 0
    seen[slot_starts(properties)[:-1]] = False
    return np.flatnonzero(seen)


def category_slots(properties: Properties, rows: Ints) -> Ints:
    """The slots that the rows fall in: categorical features by rows."""
    codes = properties.codes.take(rows, axis=0).T
    return np.add(codes, slot_starts(properties)[:-1, None] + 1, order="C")


def _require_features(terms: Terms, properties: Properties) -> None:
    numbers, categories = set(properties.number_names), set(properties.category_names)
    for name, label in zip(terms.features[1:], terms.categories[1:], strict=True):
        if name not in (numbers if label is None else categories):
            kind = "number" if label is None else "category"
            raise InputError(f"The model needs the feature '{name}' as a {kind}.")
