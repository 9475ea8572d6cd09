"""Whether a column holds numbers, dates or labels, judged by its cells."""

import re
from datetime import date

import numpy as np

from avmledger.data.cells import BREAK, LARGEST_EXACT, SHEET_ERROR, Cells, Coded, Parsed, sample
from avmledger.data.parsing.dates import may_be_dates
from avmledger.data.parsing.numerals import parse_numeral
from avmledger.data.sales.usable import Kind

_MOST_STRAY = 0.2  # Of the filled cells.
_FEW_LABELS = 20
_FEW_PLACEHOLDERS = 3
LONG_CODE = re.compile(r"\0\s*(?:0\d+|\d{16,})\s*\0")  # Digits that a number would not keep.
_MIXED_CODE = re.compile(r"[A-Z]{1,3}|[A-Za-z]{0,3}-?\d+(?:[-/]?[A-Za-z]{1,2}\d*)?")
_STREET = re.compile(
    "(street|st|road|(?<!ya)rd|ave|avenue|lane|drive|way)$"
)  # 12 Elm St has no unit.


def likely_kind(cells: Cells) -> Kind:
    """The kind to try, from a quick look."""
    if not isinstance(cells, Coded):
        if cells.dtype.kind == "M":
            return "date"
        is_long = cells.dtype.kind == "i" and max(cells.max(), -cells.min()) >= LARGEST_EXACT
        return "category" if is_long else "number"
    if may_be_dates(cells):
        return "date"
    if LONG_CODE.search(BREAK.join(["", *map(str, sample(cells.values, 2_000)), ""])):
        return "category"
    numerals = (parse_numeral(str(c)) for c in sample(cells.values) if not isinstance(c, date))
    return "number" if any(numerals) else "category"


def fits(cells: Cells, parsed: Parsed) -> bool:
    """Whether a column that has no role is better taken as parsed than as labels."""
    if not isinstance(cells, Coded) or not parsed.is_stray.any():
        return not _STREET.search(parsed.unit)
    is_few, strays = len(cells.values) <= _FEW_LABELS, _strays(cells, parsed)
    # Beside 1 and 2, 1A is a class. Beside hundreds of areas, one 12O is a slip.
    codes = [n for text, n in strays.items() if _MIXED_CODE.fullmatch(text)]
    if codes and (is_few or (len(codes) > 1 and 50 * sum(codes) > len(cells.codes))):
        return False
    if is_few:  # 1Story, 2Story and SLvl are styles, not amounts with a unit.
        is_unit_of_style = parsed.unit.isalpha() and not all(map(SHEET_ERROR.fullmatch, strays))
        return _stray_share(parsed) <= _MOST_STRAY and not is_unit_of_style
    return _stray_share(parsed) <= _MOST_STRAY or _has_placeholders(cells, parsed)


def can_serve(cells: Cells, parsed: Parsed) -> bool:
    """Whether enough cells were read for a column whose role fixes its kind."""
    # Many dates that do not read suggest that the others were read in the wrong form.
    most_stray = _MOST_STRAY if parsed.values.dtype.kind == "M" else 0.5
    return _stray_share(parsed) <= most_stray or _has_placeholders(cells, parsed)


def _stray_share(parsed: Parsed) -> float:
    n_stray = int(np.count_nonzero(parsed.is_stray))
    return n_stray and n_stray / (n_stray + int(np.count_nonzero(~np.isnan(parsed.values))))


def _strays(cells: Coded, parsed: Parsed) -> dict[str, int]:
    codes, counts = np.unique_counts(cells.codes[parsed.is_stray])
    return {
        str(cells.values[int(code)]).strip(): int(n) for code, n in zip(codes, counts, strict=True)
    }


def _has_placeholders(cells: Cells, parsed: Parsed) -> bool:
    """Whether the strays are only a few words like "unknown" or "no hit", among real values."""
    if not isinstance(cells, Coded) or np.isnan(parsed.values).all():
        return False
    strays = _strays(cells, parsed)
    return len(strays) <= _FEW_PLACEHOLDERS and not any(map(str.isdigit, "".join(strays)))
