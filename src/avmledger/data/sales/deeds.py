"""Deeds whose one price is for several parcels, found by their number or by their ratios."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avmledger.arrays import Dates, Flags, Floats, Ints
from avmledger.data.sales.exclusions import REPEATED_SALE, Account, repeats, row_codes

MULTI_PARCEL_SALE = "multi-parcel sale"
PORTFOLIO_DEED = "portfolio deed"

# A deed may share its price out among a few lots. With no dates, more prices than this tell.
_MOST_PRICES = 5
# Of the median ratio: each parcel of a portfolio is under this, and their sum within it of 1.
_LOW = 2 / 3
_FEWEST_FOR_A_MEDIAN = 5
_RARE = 0.05


def exclude_by_number(
    account: Account,
    numbers: Ints,
    properties: Ints | None,
    sold_on: Dates | None,
    price: Floats,
    named: Sequence[NDArray[Any]],
) -> Ints:
    """A deed's price is for all its lots, even those that some other rule has left out."""
    has_deed = numbers >= 0
    deeds = _deeds(numbers, sold_on, price)
    is_new_lot = has_deed
    if properties is not None:
        is_known = has_deed & (properties >= 0)
        is_repeat = repeats([deeds, properties, *named], is_known & account.is_usable)
        account.exclude(is_repeat, REPEATED_SALE)
        is_new_lot = has_deed & ~repeats([deeds, properties], is_known)
    return account.exclude(np.isin(deeds, deeds[repeats([deeds], is_new_lot)]), MULTI_PARCEL_SALE)


def exclude_portfolios(
    account: Account,
    properties: Ints | None,
    sold_on: Dates,
    price: Floats,
    valuations: Sequence[Floats],
    strata: Ints | None,
) -> Ints:
    """Parcels with one date and price, each valued far too low, and together about right."""
    is_known = (price > 0) & ~np.isnat(sold_on)
    is_later = repeats([sold_on, price], is_known)
    if not is_later.any():
        return np.empty(0, int)
    # A large deed must not drag the median down to its own ratios.
    is_typical = account.is_usable & ~is_later
    shares = np.array([_of_median(each, price, is_typical, strata) for each in valuations])
    n_valued = (~np.isnan(shares)).sum(axis=0)
    share = np.nansum(shares, axis=0) / np.maximum(n_valued, 1)
    rows = np.flatnonzero(is_known & (share < _LOW))
    deeds = row_codes(sold_on[rows], price[rows])
    # A parcel counts once, though it may have a row for each year's roll.
    parcels = rows if properties is None else properties[rows]
    lots = row_codes(deeds, np.where(parcels >= 0, parcels, -1 - rows))
    weights = (n_valued[rows] > 0) / np.bincount(lots)[lots]
    total, n_lots = np.bincount(deeds, weights * share[rows]), np.bincount(deeds, weights)
    is_deed = (n_lots > 1.5) & (total >= _LOW) & (total <= 1 / _LOW)
    if not is_deed.any():
        return np.empty(0, int)
    sizes = n_lots.round().astype(int)
    is_deed &= _chance_of_ties(deeds, sizes, price[rows], sold_on[rows], sold_on[is_known]) < _RARE
    is_lot = np.zeros(len(price), bool)
    is_lot[rows] = is_deed[deeds]
    return account.exclude(is_lot, PORTFOLIO_DEED)


def _chance_of_ties(deeds: Ints, n_lots: Ints, price: Floats, on: Dates, all_on: Dates) -> Floats:
    """At most how likely each deed's lots are to share a date and a price by chance.

    Where prices are round and dates coarse, parcels that are really valued low often do.
    """
    first = np.unique(deeds, return_index=True)[1]
    prices = row_codes(price[first])
    dates, n_sold = np.unique(all_on, return_counts=True)
    share_of_sales = n_sold[np.searchsorted(dates, on[first])] / len(all_on)
    expected = (np.bincount(prices)[prices] - 1) * share_of_sales
    n_more = np.clip(n_lots - 1, 0, 20)
    return np.asarray(expected**n_more / np.cumprod([1.0, *range(1, 21)])[n_more])


def _deeds(numbers: Ints, sold_on: Dates | None, price: Floats) -> Ints:
    """One deed has one date and one price. A number with several is a placeholder, or reused."""
    marks: NDArray[Any]
    if sold_on is None:
        marks, is_marked, most = price, price > 0, _MOST_PRICES
    else:
        marks, is_marked, most = sold_on, ~np.isnat(sold_on), 1
    codes = row_codes(numbers)
    is_new_mark = is_marked & ~repeats([codes, marks], is_marked)
    rows = np.flatnonzero(np.bincount(codes, is_new_mark)[codes] > most)
    codes[rows] = len(codes) + row_codes(numbers[rows], marks[rows], price[rows])
    return codes


def _of_median(valuation: Floats, price: Floats, is_typical: Flags, strata: Ints | None) -> Floats:
    """Each ratio over its stratum's median, or over that of all if the stratum has too few."""
    with np.errstate(all="ignore"):
        ratio = np.where(valuation > 0, valuation / price, np.nan)
    rows = np.flatnonzero(is_typical & ~np.isnan(ratio))
    if len(rows) < _FEWEST_FOR_A_MEDIAN:
        return np.full(len(price), np.nan)
    overall = np.median(ratio[rows])
    if strata is None:
        return np.asarray(ratio / overall)
    counts = np.bincount(strata[rows] + 1, minlength=strata.max() + 2)
    in_order = np.append(ratio[rows][np.lexsort([ratio[rows], strata[rows]])], np.nan)
    middles = in_order[counts.cumsum() - counts + counts // 2]
    return np.asarray(ratio / np.where(counts < _FEWEST_FOR_A_MEDIAN, overall, middles)[strata + 1])
