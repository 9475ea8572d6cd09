"""Means and cross-products of the training rows, without ever building their design matrix."""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.interface import chunks, evenly_spaced
from avmledger.audit.models.linear import (
    CELLS_IN_CACHE,
    category_slots,
    centred_blocks,
    seen_slots,
    slot_starts,
    zero_missing,
)

ROWS_FOR_CENTRE = 64


@dataclass(frozen=True)
class Moments:
    """Of the numeric features, followed by a 0/1 column for each category seen."""

    slots: Ints  # The slot that each 0/1 column stands for.
    means: Floats
    gram: Floats  # Cross-products of the centred columns.
    with_target: Floats  # Cross-products of the centred columns with the target.


def training_moments(properties: Properties, rows: Ints, centred_target: Floats) -> Moments:
    """One pass about a rough centre, or two where missing numbers need the exact mean."""
    sample = properties.numbers.take(evenly_spaced(rows, ROWS_FOR_CENTRE), axis=0)
    # Measured from one of its own values, a constant column becomes exact zeros.
    centre = sample[0] + (sample - sample[0]).sum(axis=0) / len(sample)
    if not np.isnan(centre).any():
        moments = _moments_about(centre, properties, rows, centred_target, has_missing=False)
        if not np.isnan(moments.means).any():
            return moments
    centre = _observed_means(properties.numbers, rows)
    return _moments_about(centre, properties, rows, centred_target, has_missing=True)


def _observed_means(numbers: Floats, rows: Ints) -> Floats:
    """Means of the values that are present, or 0 if none is. Exact for a constant column."""
    width = numbers.shape[1]
    totals, counts = np.zeros(width), np.zeros(width)
    lowest, highest = np.full(width, np.nan), np.full(width, np.nan)
    for _, block in centred_blocks(numbers, rows, np.zeros(width)):
        lowest = np.fmin(lowest, np.fmin.reduce(block))
        highest = np.fmax(highest, np.fmax.reduce(block))
        ones = np.ones(len(block))
        counts += ones @ ~np.isnan(block)
        totals += ones @ zero_missing(block)
    return np.where(lowest == highest, lowest, totals / np.maximum(counts, 1))


def _moments_about(
    centre: Floats, properties: Properties, rows: Ints, target: Floats, has_missing: bool
) -> Moments:
    width, n_slots = len(centre), int(slot_starts(properties)[-1])
    ones_and_target = np.ones((2, len(rows)))
    ones_and_target[1] = target
    gram, margins = np.zeros((width, width)), np.zeros((2, width))
    by_slot = np.zeros((width, n_slots))
    for chunk, block in centred_blocks(properties.numbers, rows, centre):
        if has_missing:
            zero_missing(block)
        gram += np.dot(block.T, block)
        margins += np.dot(ones_and_target[:, chunk], block)
        if n_slots:
            by_slot += _sums_by_slot(category_slots(properties, rows[chunk]), block.T, n_slots)
    slots: Ints = np.empty(0, dtype=np.intp)
    if n_slots:
        pairs, slot_margins = _cross_tabulate(properties, rows, ones_and_target)
        slots = seen_slots(properties, slot_margins[0])
        by_slot, pairs = by_slot[:, slots], pairs[np.ix_(slots, slots)]
        gram = np.block([[gram, by_slot], [by_slot.T, pairs]])
        margins = np.hstack([margins, slot_margins[:, slots]])
    means = margins[0] / len(rows)
    gram -= means[:, None] * margins[0]
    with_target = margins[1] - means * target.sum()
    means[:width] += centre
    return Moments(slots, means, gram, with_target)


def _sums_by_slot(slots: Ints, columns: Floats, n_slots: int) -> Floats:
    """Each column's total in each slot: columns by slots."""
    sums, flat_slots = np.empty((len(columns), n_slots)), slots.ravel()
    weights = np.empty(slots.shape)
    for position, column in enumerate(columns):
        weights[:] = column
        sums[position] = np.bincount(flat_slots, weights.ravel(), n_slots)
    return sums


def _cross_tabulate(properties: Properties, rows: Ints, columns: Floats) -> tuple[Floats, Floats]:
    """How often each pair of slots occurs together, and each column's total in each slot."""
    starts = slot_starts(properties)
    n_slots = int(starts[-1])
    pairs, margins = np.zeros((n_slots, n_slots)), np.zeros((len(columns), n_slots))
    for chunk in chunks(len(rows), CELLS_IN_CACHE):
        slots = category_slots(properties, rows[chunk])
        margins += _sums_by_slot(slots, columns[:, chunk], n_slots)
        for feature in range(len(slots) - 1):
            own = pairs[starts[feature] : starts[feature + 1]]
            cells = (slots[feature] - starts[feature]) * n_slots + slots[feature + 1 :]
            own += np.bincount(cells.ravel(), minlength=own.size).reshape(own.shape)
    return pairs + pairs.T + np.diag(margins[0]), margins
