"""Whether a column holds numbers, dates or labels, judged by its cells."""

import re

import numpy as np

from avmledger.data.cells import BREAK, LARGEST_EXACT, Cells, Coded, Parsed, sample
from avmledger.data.parsing.dates import may_be_dates
from avmledger.data.parsing.numbers import may_be_numbers
from avmledger.data.sales.usable import Kind

_MOST_STRAY = 0.2  # Of the filled cells.
_FEW_LABELS = 20
_FEW_PLACEHOLDERS = 3
_CODE = re.compile(r"\0\s*(?:0\d+|\d{16,})\s*\0")  # Digits that a number would not keep.


def likely_kind(cells: Cells) -> Kind:
    """The kind to try, from a quick look."""
    if not isinstance(cells, Coded):
        if cells.dtype.kind == "M":
            return "date"
        is_long = cells.dtype.kind == "i" and max(cells.max(), -cells.min()) >= LARGEST_EXACT
        return "category" if is_long else "number"
    if may_be_dates(cells):
        return "date"
    has_codes = _CODE.search(BREAK.join(["", *map(str, sample(cells.values, 2_000)), ""]))
    return "number" if not has_codes and may_be_numbers(cells) else "category"


def fits(cells: Cells, parsed: Parsed) -> bool:
    """Whether a column that has no role is better taken as parsed than as labels."""
    if not isinstance(cells, Coded) or not parsed.is_stray.any():
        return True
    if len(cells.values) > _FEW_LABELS:
        return _stray_share(parsed) <= _MOST_STRAY or _has_placeholders(cells, parsed)
    # 1Story, 2Story and SLvl are styles, not amounts with a unit.
    return _stray_share(parsed) <= _MOST_STRAY and not parsed.unit.isalpha()


def can_serve(cells: Cells, parsed: Parsed) -> bool:
    """Whether enough cells were read for a column whose role fixes its kind."""
    # Many dates that do not read suggest that the others were read in the wrong form.
    most_stray = _MOST_STRAY if parsed.values.dtype.kind == "M" else 0.5
    return _stray_share(parsed) <= most_stray or _has_placeholders(cells, parsed)


def _stray_share(parsed: Parsed) -> float:
    n_stray = int(np.count_nonzero(parsed.is_stray))
    return n_stray and n_stray / (n_stray + int(np.count_nonzero(~np.isnan(parsed.values))))


def _has_placeholders(cells: Cells, parsed: Parsed) -> bool:
    """Whether the strays are only a few words like "unknown" or "no hit", among real values."""
    if not isinstance(cells, Coded) or np.isnan(parsed.values).all():
        return False
    strays = [str(cells.values[code]) for code in set(cells.codes[parsed.is_stray].tolist())]
    return len(strays) <= _FEW_PLACEHOLDERS and not any(map(str.isdigit, "".join(strays)))
