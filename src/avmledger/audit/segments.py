"""A search for weak spots that nobody named.

The search sees half the properties. Only the other half is ever tested, so however hard it
looks, it cannot raise the rate of false alarms.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from avmledger.arrays import Flags, Floats, Ints
from avmledger.wording import edge_text

MAX_SEGMENTS = 3
MAX_CONDITIONS = 3
MIN_SALES = 25
MAX_SEARCHED = 10_000
_N_BINS = 16
_BEAM = 4
_MIN_Z = 3.0
# What a further condition must add, so that noise does not lengthen a description.
_MIN_GAIN_Z = 0.6


@dataclass(frozen=True)
class Attribute:
    name: str
    values: np.ndarray  # Numbers with NaN, or positions in `labels` with -1.
    labels: tuple[str, ...] | None = None


class _Condition(NamedTuple):
    attribute: int
    relation: str  # "up to", "over" or "is"
    bin_no: int


@dataclass(frozen=True)
class Segment:
    description: str
    rows: Ints  # Its sales in the half that the search did not see.


def find_segments(
    attributes: Sequence[Attribute], miss_rate: Floats, property_codes: Ints | None
) -> list[Segment]:
    """The groups with the most surplus misses. `miss_rate` is NaN for sales never tested."""
    n_sales = len(miss_rate)
    codes = np.arange(n_sales) if property_codes is None else property_codes
    # A stream of its own, unrelated to any split's seed.
    is_searched = (np.random.default_rng([1, 0]).random(n_sales, np.float32) < 0.5)[codes]
    tested = ~np.isnan(miss_rate)
    searched = np.flatnonzero(tested & is_searched)
    searched = searched[:: len(searched) // MAX_SEARCHED + 1]
    if len(searched) < 2 * MIN_SALES or not attributes:
        return []
    search = _Search(attributes, searched, miss_rate[searched])
    unseen = tested & ~is_searched
    segments = []
    for _ in range(MAX_SEGMENTS):
        conditions = search.take_worst()
        if not conditions:
            break
        inside = unseen.copy()
        for condition in conditions:
            inside &= search.holds_anywhere(condition)
        if inside.any():
            description = " and ".join(search.describe(condition) for condition in conditions)
            segments.append(Segment(description, np.flatnonzero(inside)))
    return segments


class _Search:
    """A beam search down a shallow tree, on binned attributes."""

    def __init__(self, attributes: Sequence[Attribute], rows: Ints, misses: Floats) -> None:
        self._attributes = attributes
        sampled = [attribute.values[rows] for attribute in attributes]
        self._marks = [_marks(a, values) for a, values in zip(attributes, sampled, strict=True)]
        self._is_category = np.array([a.labels is not None for a in attributes])
        self._bins = np.column_stack(
            [_binned(*given) for given in zip(attributes, sampled, self._marks, strict=True)]
        )
        self._cells = self._bins + np.arange(len(attributes)) * (_N_BINS + 1)
        self._misses = misses
        self._left = np.ones(len(rows), dtype=bool)

    def take_worst(self) -> list[_Condition]:
        """The worst segment among the sales that no earlier one took."""
        if self._left.sum() < 2 * MIN_SALES or self._misses[self._left].std() == 0:
            return []
        self._rate, self._sd = self._misses[self._left].mean(), self._misses[self._left].std()
        z, conditions = max(self._grown(*start) for start in self._best_next([], _BEAM))
        if z < _MIN_Z:
            return []
        self._left &= ~self._inside(conditions)
        # Of two cuts on the same side of an attribute, only the tighter one says anything.
        loosest_first = sorted(
            conditions, key=lambda c: c.bin_no * (1 if c.relation == "over" else -1)
        )
        return sorted({condition[:2]: condition for condition in loosest_first}.values())

    def _grown(self, z: float, first: _Condition) -> tuple[float, list[_Condition]]:
        conditions = [first]
        while len(conditions) < MAX_CONDITIONS and z > 0:
            [(_, added)] = self._best_next(conditions, 1)
            # The earliest cut was chosen without the others, so choose it again.
            longer = [*conditions[1:], added]
            [(longer_z, again)] = self._best_next(longer, 1)
            if longer_z < z + _MIN_GAIN_Z:
                break
            z, conditions = longer_z, [*longer, again]
        return z, conditions

    def _best_next(self, conditions: list[_Condition], most: int) -> list[tuple[float, _Condition]]:
        """The best further condition on each attribute, for the `most` best attributes."""
        inside = self._inside(conditions)
        cells = self._cells[inside]
        shape = (len(self._attributes), _N_BINS + 1)
        surplus = np.repeat(self._misses[inside] - self._rate, shape[0])
        tallies = np.stack(
            [np.bincount(cells.ravel(), w, math.prod(shape)) for w in (None, surplus)]
        ).reshape(2, *shape)[:, :, :_N_BINS]
        up_to = tallies.cumsum(axis=2)
        counts, surpluses = np.stack([up_to, up_to[:, :, -1:] - up_to, tallies], axis=2)
        is_cut = np.arange(_N_BINS) < np.array([len(marks) for marks in self._marks])[:, None]
        fits = self._is_category[:, None] == np.array([False, False, True])
        usable = is_cut[:, None, :] & fits[:, :, None] & (counts >= MIN_SALES)
        z = np.where(usable, surpluses / (self._sd * np.sqrt(np.maximum(counts, 1))), -np.inf)
        z = z.reshape(shape[0], -1)
        found = []
        for attribute in np.argsort(-z.max(axis=1), kind="stable")[:most].tolist():
            relation, bin_no = divmod(int(z[attribute].argmax()), _N_BINS)
            condition = _Condition(attribute, ("up to", "over", "is")[relation], bin_no)
            found.append((float(z[attribute].max()), condition))
        return found

    def _inside(self, conditions: list[_Condition]) -> Flags:
        inside = self._left.copy()
        for attribute, relation, bin_no in conditions:
            bins = self._bins[:, attribute]
            inside &= _compare(bins, relation, bin_no) & (bins < _N_BINS)
        return inside

    def holds_anywhere(self, condition: _Condition) -> Flags:
        mark = self._marks[condition.attribute][condition.bin_no]
        return _compare(self._attributes[condition.attribute].values, condition.relation, mark)

    def describe(self, condition: _Condition) -> str:
        attribute = self._attributes[condition.attribute]
        mark = self._marks[condition.attribute][condition.bin_no]
        value = edge_text(mark) if attribute.labels is None else attribute.labels[mark]
        return f"{attribute.name} {condition.relation} {value}"


def round_edges(values: Floats, n_bands: int) -> Floats:
    """Edges that cut the values into bands of similar size, with few digits."""
    known = np.sort(values[~np.isnan(values)])
    if len(known) == 0 or known[0] == known[-1]:
        return np.empty(0)
    edges = known[np.arange(1, n_bands) * (len(known) - 1) // n_bands]
    span = (edges[-1] - edges[0]) or (known[-1] - known[0])
    digits = 2 - math.floor(math.log10(span))
    rounded: Floats = np.array(sorted({round(edge, digits) for edge in edges.tolist()}))
    return rounded.compress((rounded >= known[0]) & (rounded < known[-1]))


def _marks(attribute: Attribute, values: np.ndarray) -> np.ndarray:
    """The edges to cut a number at, or a category's commonest labels."""
    if attribute.labels is None:
        return round_edges(values, _N_BINS)
    counts = np.bincount(values[values >= 0])
    return np.argsort(-counts, kind="stable")[:_N_BINS]


def _binned(attribute: Attribute, values: np.ndarray, marks: np.ndarray) -> Ints:
    """Missing values and rare labels go in one last bin, which no condition selects."""
    if attribute.labels is None:
        return np.where(np.isnan(values), _N_BINS, np.searchsorted(marks, values))
    bin_of_label = np.full(len(attribute.labels) + 1, _N_BINS)
    bin_of_label[marks] = np.arange(len(marks))
    bins: Ints = bin_of_label[values]
    return bins


def _compare(values: np.ndarray, relation: str, mark: float) -> Flags:
    relations: dict[str, np.ufunc] = {"up to": np.less_equal, "over": np.greater, "is": np.equal}
    holds: Flags = relations[relation](values, mark)
    return holds
