"""Whether a column that the user did not name may be stored, judged by that column alone."""

import re
from dataclasses import replace

import numpy as np

from avmledger.arrays import Flags, Floats, Ints
from avmledger.data.cells import sample
from avmledger.data.sales import headings
from avmledger.data.sales.usable import RARE, Column

MOST_CATEGORIES = 1_000
FEWEST_PROPERTIES = 5  # For a label to be stored. A file of under a hundred needs fewer.
_FEW_VALUES = 8
_FLAGS = frozenset({"y", "n", "yes", "no", "true", "false", "t", "f", "0", "1"})
_BIRTHS_SPAN = 20 * 365

# What a sixth of a column's labels must be for it to be left out, however few they are.
_LABELS = {
    "names of people": re.compile(
        r"\S+@\S+\.\w+|[^\s,]{2,}, [A-Z][^\W\d]+ [A-Z]\.?|(?=.* )(.* )?(?i:mrs?|ms|james|john|"
        r"robert|michael|william|david|richard|joseph|thomas|daniel|paul|peter|mary|patricia|"
        r"jennifer|linda|susan|sarah|jane|anna|maria|jos[eé]|juan|smith|johnson|williams|jones|"
        r"garcia|m[uü]ller|nguyen|singh|kim|wang|llc|ltd|inc|gmbh)\b.*|"
        r"[김이박최정][가-힣]{2}(?<![동구읍면리시군])|[王李張张劉刘陳陈楊杨]\w\w?(?<![區区里村鎮镇路])"
    ),
    "addresses": re.compile(
        r"(?i)(?=.*\d).*(\b(street|[a-z]+ (st|rd)|road|ave|avenue|lane|drive|dr|way|rue|via|calle|"
        r"rua|ul|ул)\b|str(\.|aße|asse)|weg |[로길] ?\d|\d[号號]).*"
    ),
    # A band such as 1990-1999 has round ends.
    "phone numbers or other long codes": re.compile(r"(?!\d*[015] ?- ?\d*[0459]$)\W*(\d\W*){7,}"),
    "free text": re.compile(r"(?s).{60,}|.{15,}[。!?]|(\S+ ){4,}\S+\."),
}


def is_code(column: Column) -> bool:
    """Whether a column of numbers, such as postcodes, has no order or size."""
    words = headings.words(column.name)
    if column.kind != "number" or headings.QUANTITY.search(words):
        return False
    place = headings.PLACE.search(words if headings.ID.search(words) else words.rpartition(" ")[2])
    if place and place[0] == "tract":  # Census tracts are written like 4012.01.
        return True
    return bool(place or headings.CODE.search(words)) and _is_whole(column.values)


def why_not_a_feature(column: Column, rows: Ints, is_vetted: bool) -> str | None:
    """The reason to leave a column out, if any. `rows` is a sample with no property twice."""
    values = _sampled(column, rows)
    if not (values != values[:1]).any() and not (column.labels and -1 in column.values):
        return "the same in every row" if len(values) else "empty"
    if is_vetted:
        return None
    return _against_heading(column, values) or (
        _against_labels(column) if column.kind == "category" else _against_numbers(column, values)
    )


def needs_relation(column: Column, rows: Ints) -> bool:
    """Whether a column could tell people apart, and its heading is not that of a usual feature."""
    words, values = headings.words(column.name), _sampled(column, rows)
    if column.kind == "category":
        return len(column.labels) > _FEW_VALUES and not headings.PLACE.search(words)
    distinct = _distinct(values)
    is_count = _is_whole(distinct) and np.abs(distinct).max(initial=0) <= 20
    is_few = len(distinct) <= min(_FEW_VALUES, len(values) // 2)
    return not (is_count or is_few or headings.MEASURE.search(words))


def common_labels(column: Column, property_codes: Ints | None) -> Flags:
    """Which labels enough properties share that they single out none of them."""
    codes, n_labels = column.values, len(column.labels)
    if property_codes is not None:
        pairs = np.unique_counts(property_codes * np.int64(n_labels + 1) + codes + 1).values
        codes = pairs % (n_labels + 1) - 1
    fewest = min(FEWEST_PROPERTIES, max(2, len(codes) // 20))
    return np.bincount(codes + 1, minlength=n_labels + 1)[1:] >= fewest


def with_rare_hidden(column: Column, is_common: Flags) -> Column:
    shown = [label if is_common[i] else RARE for i, label in enumerate(column.labels)]
    code_of = {label: code for code, label in enumerate(sorted(set(shown)))}
    codes = np.array([*map(code_of.get, shown), -1], np.int32)
    return replace(column, values=codes[column.values], labels=tuple(code_of))


def _sampled(column: Column, rows: Ints) -> Floats:
    """The sample's values, or all of them if the sample has too few to show what they are."""
    values = column.values[rows][column.is_known(rows)]
    is_enough = (values != values[:1]).sum() > min(200, len(rows) // 4)
    return values if is_enough else column.values[column.is_known()]


def _against_heading(column: Column, values: Floats) -> str | None:
    words = headings.words(column.name)
    is_of_person = bool(headings.PERSON.search(words)) or "borrower" in words
    if headings.PRIVATE.search(words) and (is_of_person or not headings.IMPERSONAL.search(words)):
        return "personal, by its heading"
    labels = column.labels or [f"{value:g}" for value in _distinct(values)[:9]]
    if {label.casefold() for label in labels} <= _FLAGS:  # Owner-occupied, or has a phone line.
        return None
    is_named_thing = headings.PLACE.search(words) or headings.CODE.search(words)
    if is_of_person or ("name" in words.split() and not is_named_thing):
        return "personal, by its heading"
    # Two kinds of street are its paving, and a number of feet is its frontage.
    is_of_street = len(labels) <= 2 or (column.kind == "number" and not headings.ID.search(words))
    address = headings.ADDRESS.search(words)
    if address and not (address[0] == "street" and is_of_street):
        return "an address, by its heading"
    return "free text" if column.labels and headings.REMARKS.search(words) else None


def _against_labels(column: Column) -> str | None:
    labels = sample(column.labels, 100)
    for reason, pattern in _LABELS.items():
        if 6 * sum(bool(pattern.fullmatch(label[:200])) for label in labels) > len(labels):
            return None if headings.PLACE.search(headings.words(column.name)) else reason
    return None


def _against_numbers(column: Column, values: Floats) -> str | None:
    words = headings.words(column.name)
    is_measure = bool(headings.MEASURE.search(words))
    if column.kind == "date":
        span = len(values) and np.ptp(np.quantile(values.astype(np.int64), [0.05, 0.95]))
        return "could be dates of birth" if span > _BIRTHS_SPAN and not is_measure else None
    values = values[values != 0]  # Often "not known".
    if not len(values) or not _is_whole(values):
        return None
    n, n_distinct = len(values), len(_distinct(values))
    low, high = np.sort(values)[[n // 20, -1 - n // 20]]
    may_be_days = 19000101 <= low < high - 200_000 < 20500000 and not is_measure
    if may_be_days and (values // 100 % 100 <= 12).mean() > 0.9:
        return "could be dates of birth"
    is_long = low >= (10**6 if n_distinct <= _FEW_VALUES else 10**8)
    if is_long and (values % 100 > 0).mean() > 0.5:  # Sums of money that large are round.
        return "phone numbers or other long codes"
    is_in_order = abs(np.sign(np.diff(values)).sum()) > 0.9 * n
    # Among so many measurements in so short a range, some would be equal.
    never_repeats = n_distinct == n and n * n > 16 * (high - low)
    counts_rows = n >= 20 and not is_measure and (is_in_order or never_repeats)
    is_distinct = 2 * n_distinct > n and (n_distinct > 12 or n == n_distinct)
    is_id = counts_rows or (is_distinct and headings.ID.search(words))
    return "an id or a row counter" if is_id else None


def _distinct(values: Floats) -> Floats:
    return np.unique_counts(values).values.astype(float)  # Plain `unique` imports numpy.ma.


def _is_whole(values: Floats) -> bool:
    return not (np.abs(values - values.round()) > 0).any()
