"""The account of rows that are left out, and the rules that leave them out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avmledger.arrays import Dates, Flags, Floats, Ints, Texts
from avmledger.data.formats.non_sales import TOTAL_ROW
from avmledger.wording import listed

NO_PRICE = "no price"
UNREADABLE_PRICE = "unreadable price"
NOMINAL_PRICE = "nominal price"
REPEATED_SALE = "repeated sale"

NOMINAL_DIVISOR = 1000
_FEWEST_IN_A_TOTAL = 6  # With fewer, one price can equal the sum of the others by chance.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Account:
    """Each data row is usable, or has the first reason that was found against it."""

    def __init__(self, source_rows: Ints, set_aside: dict[int, str]) -> None:
        self.is_usable = np.ones(len(source_rows), dtype=bool)
        self._source_rows = source_rows
        self._rows: list[Ints] = [np.array(list(set_aside), np.int64)]
        self._reasons = list(set_aside.values())

    def exclude(self, is_excluded: Flags, reason: str) -> Ints:
        """Returns the rows that had been usable."""
        rows = np.flatnonzero(is_excluded & self.is_usable)
        self.is_usable[rows] = False
        self._rows.append(self._source_rows[rows])
        self._reasons += [reason] * len(rows)
        return rows

    def excluded(self) -> tuple[Ints, Texts]:
        rows = np.concatenate(self._rows)
        order = np.argsort(rows)
        return rows[order], np.array(self._reasons, dtype=object)[order]

    def summary(self) -> str:
        reasons = dict.fromkeys(self._reasons)
        return listed(f"{reason} ({self._reasons.count(reason):,})" for reason in reasons)


def filtered_by(condition: str) -> str:
    return f"--where {condition}"


def exclude_by_price(
    account: Account, price: Floats, is_unreadable: Flags | None, min_price: float | None
) -> None:
    if is_unreadable is not None:
        account.exclude(is_unreadable, UNREADABLE_PRICE)
    account.exclude(np.isnan(price), NO_PRICE)
    positive = price[price > 0]
    if len(positive) > _FEWEST_IN_A_TOTAL:
        largest = positive.max()
        if abs((positive / largest).sum() - 2) < 1e-9:  # A total with no label.
            account.exclude(price == largest, TOTAL_ROW)
    if min_price is None:
        may_have_nominal = len(positive) and positive.min() < positive.max() / NOMINAL_DIVISOR
        min_price = float(np.median(positive / NOMINAL_DIVISOR)) if may_have_nominal else 0
    account.exclude((price <= 0) | (price < min_price), NOMINAL_PRICE)


def exclude_repeats(
    account: Account, properties: Ints, sold_on: Dates, price: Floats, named: Sequence[NDArray[Any]]
) -> None:
    """Rows that differ in a `named` column, such as the year of a roll, are no repeats."""
    is_known = account.is_usable & (properties >= 0) & ~np.isnat(sold_on)
    account.exclude(repeats([properties, sold_on, price, *named], is_known), REPEATED_SALE)


def count_lookalikes(
    price: Floats, stored: list[NDArray[Any]], properties: Ints | None, sold_on: Dates | None
) -> int:
    """Rows that equal an earlier one in all that is known, where no id and date can tell."""
    is_unsure = np.ones(len(price), dtype=bool)
    if properties is not None and sold_on is not None:
        is_unsure = (properties < 0) | np.isnat(sold_on)
    if not is_unsure.any():
        return 0
    keys = [price, *([] if properties is None else [properties]), *stored]
    return int(np.count_nonzero(repeats(keys, is_unsure)))


def repeats(columns: Sequence[NDArray[Any]], among: Flags) -> Flags:
    """Which of the rows `among` equal an earlier one of them in every column."""
    is_repeat = np.zeros(len(among), dtype=bool)
    rows = np.flatnonzero(among)
    # Sorting one mixed number is far quicker than sorting by columns, and clears most rows.
    mixed = np.zeros(len(among), np.uint64)
    for values in columns[:4]:
        mixed = (mixed ^ (mixed >> np.uint64(29))) * _MIXER + _bits(values)
    mixed = mixed[rows]
    in_order = np.sort(mixed)
    shared = in_order[1:][in_order[1:] == in_order[:-1]]
    if not len(shared):
        return is_repeat
    rows = rows[shared[np.searchsorted(shared, mixed).clip(max=len(shared) - 1)] == mixed]
    keys = np.array([_bits(values[rows]) for values in columns])
    order = np.lexsort(keys)
    keys = keys[:, order]
    is_repeat[rows[order][1:]] = (keys[:, 1:] == keys[:, :-1]).all(axis=0)
    return is_repeat


def row_codes(*columns: NDArray[Any]) -> Ints:
    """Numbers from 0 that are equal for rows that are equal in every column."""
    codes = np.zeros(len(columns[0]), np.int64)
    for values in columns:
        distinct, positions = np.unique_inverse(_bits(values))
        codes = np.unique_inverse(codes * len(distinct) + positions).inverse_indices
    return codes


def property_codes(properties: Ints) -> Ints | None:
    """Numbers from 0 by first appearance, or None if no property appears twice."""
    if not has_repeats(properties):
        return None
    distinct = np.where(properties >= 0, properties, -1 - np.arange(len(properties)))
    _, first_rows, codes = np.unique(distinct, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_rows))[codes]


def has_repeats(properties: Ints) -> bool:
    if (properties[1:] > properties[:-1]).all():
        return False
    in_order = np.sort(properties[properties >= 0])
    return bool((in_order[1:] == in_order[:-1]).any())


def _bits(values: NDArray[Any]) -> NDArray[np.uint64]:
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), np.nan, values + 0.0)  # One NaN, and one zero.
    return (values if values.itemsize == 8 else values.astype(np.int64)).view(np.uint64)
