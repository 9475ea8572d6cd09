"""Which row of a supplier's file speaks for each sale, and what became of all the others."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from avmledger.arrays import Dates, Ints, Texts
from avmledger.data.cells import shown
from avmledger.data.options import ReadOptions
from avmledger.data.sales.exclusions import Account, repeats
from avmledger.data.sales.read import read_properties
from avmledger.data.sales.usable import Sales
from avmledger.data.suppliers.ids import UNKNOWN, PropertyIndex
from avmledger.errors import InputError

# A property and a day make one sortable number, in which no date comes after every date.
_DAYS = 2**24
_UNDATED = _DAYS - 1


@dataclass(frozen=True)
class Match:
    """A supplier's file, set beside the sales."""

    beside_sales: Sales  # The same sales, with the supplier's named columns in place of their own.
    source_rows: Ints  # For each sale, the supplier's line or sheet row, or -1.
    unused_rows: Ints
    unused_reasons: Texts
    file: dict[str, Any]  # What it is and how it was read, with none of its cells.


def match_file(source: object, options: ReadOptions, sales: Sales, index: PropertyIndex) -> Match:
    """`options` name the valuation first among the numbers, and at most one column of dates."""
    theirs = read_properties(source, options, {})
    title = Path(source).name if isinstance(source, str) else "its frame"
    assert theirs.property_ids is not None
    properties = index.find(theirs.property_ids, title)
    named = {name: theirs.columns[name] for name in theirs.options.numbers + theirs.options.dates}
    dates = [named[name].values for name in theirs.options.dates]
    keys = _keys(properties, dates[0] if dates else None)

    left_out = zip(theirs.excluded_rows.tolist(), theirs.exclusion_reasons.tolist(), strict=True)
    account = Account(theirs.source_rows, dict(left_out))
    account.exclude(np.equal(theirs.property_ids, np.array(None)), "no id")
    account.exclude(properties == UNKNOWN, "not among the sales")
    figures = [column.values for column in named.values()]
    account.exclude(repeats([keys, *figures], account.is_usable), "repeated")
    # A blank beside a value does not withdraw it, and several blanks say no more than one.
    is_blank = ~(figures[0] > 0)
    has_value = np.isin(properties, properties[~is_blank])
    account.exclude(is_blank & (has_value | repeats([properties], is_blank)), "repeated")

    rows = np.flatnonzero(account.is_usable)
    rows = rows[np.argsort(keys[rows], kind="stable")]
    places, rivals = _choose(keys[rows], _keys(index.of_rows, sales.sold_on))
    for sale in np.flatnonzero(rivals >= 0)[:1]:
        raise _undecided(theirs, sorted(rows[[places[sale], rivals[sale]]]), title)
    chosen = np.append(rows, -1)[places]
    account.exclude(~np.isin(np.arange(len(theirs)), chosen), "for another date")

    columns = {name: column.beside(chosen) for name, column in named.items()}
    file = {
        "name": title if isinstance(source, str) else theirs.name,
        "sha256": theirs.sha256,
        "n_rows": len(theirs) + len(theirs.excluded_rows),
        "reading": {key: value for key, value in theirs.options.as_recorded().items() if value},
        "unreadable": {r.name: r.n_stray for r in theirs.readings if r.name in named and r.n_stray},
    }
    source_rows = np.append(theirs.source_rows, -1)[chosen]
    beside_sales = replace(sales, columns=columns, readings=theirs.readings)
    return Match(beside_sales, source_rows, *account.excluded(), file)


def _keys(properties: Ints, dates: Dates | None) -> Ints:
    days: Any = _UNDATED
    if dates is not None:
        days = np.where(np.isnat(dates), _UNDATED, dates.astype(np.int64) + _DAYS // 2)
    return np.asarray(properties.astype(np.int64) * _DAYS + days)


def _choose(offered: Ints, sold: Ints) -> tuple[Ints, Ints]:
    """Each sale's place among the sorted valuations, and that of an equally good one, or -1.

    It is the latest before the day of sale. Failing that it is the earliest, so that a value set
    after its sale is seen and judged for that.
    """
    start = sold // _DAYS * _DAYS
    first, end = np.searchsorted(offered, start), np.searchsorted(offered, start + _DAYS)
    places = np.maximum(np.searchsorted(offered, sold) - 1, first)
    is_found = first < end
    key = np.append(offered, -1)[places]
    # A value that was in time for a property's later sale says nothing of its earlier one.
    is_late = (key > sold) & (key - start != _UNDATED)
    is_found &= ~(is_late & np.isin(places, places[is_found & ~is_late]))
    is_undated = sold - start == _UNDATED
    low = np.where(is_undated, first, np.searchsorted(offered, key))
    high = np.where(is_undated, end, np.searchsorted(offered, key, side="right")) - 1
    rivals = np.where(is_found & (low < high), np.where(places == low, high, low), -1)
    return np.where(is_found, places, -1), rivals


def _undecided(theirs: Sales, rows: list[int], title: str) -> InputError:
    assert theirs.property_ids is not None
    one, other = theirs.source_rows[rows]
    return InputError(
        f"Rows {one} and {other} of {title} give different figures for "
        f"{shown(theirs.property_ids[rows[0]])}, and no dates tell which was the last before its "
        "sale: name a column of dates in `valued_on` and the sales' `date`, or keep one of the "
        "rows with `where`."
    )
