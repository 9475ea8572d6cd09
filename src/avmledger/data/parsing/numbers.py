"""A column of numbers, with its decimal mark and unit decided from the whole column."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice

import numpy as np

from avmledger.arrays import Floats
from avmledger.data.cells import BREAK, Cell, Cells, Coded, Parsed, UnclearCell, as_coded, is_gap
from avmledger.data.parsing.numerals import Numeral, parse_numeral

_PLAIN_CHARACTERS = b"0123456789.-+eENA\0"
_MEASURES = frozenset({"m²", "sq ft"})  # Units that cannot be a multiplier in another language.
_MARK_NAMES = {".": "decimal point", ",": "decimal comma"}
_MOST_DECIMALS_PER_WITNESS = 30


@dataclass(frozen=True)
class MarkHints:
    """What can settle a column in which every mark could be a decimal or a thousands mark."""

    stated: str | None = None
    is_comma_separated: bool = False
    marks_in_file: Callable[[], set[str]] = set


def read_numbers(cells: Cells, hints: MarkHints, *, is_amount: bool = False) -> Parsed:
    """`is_amount` is for prices and valuations, which are refused where a feature would pass."""
    if not isinstance(cells, Coded) and cells.dtype.kind != "M":
        return _finite(cells.astype(np.float64, copy=False))
    coded = as_coded(cells)
    plain = read_plain(BREAK.join(map(str, coded.values)), coded.values)
    parsed = _read_written(coded, hints, is_amount) if plain is None else _finite(plain)
    return replace(parsed, values=parsed.values[coded.codes], is_stray=parsed.is_stray[coded.codes])


def marks_proved(cells: Iterable[Cell]) -> set[str]:
    numerals = (parse_numeral(cell) for cell in cells if isinstance(cell, str))
    return {numeral.mark for numeral in numerals if numeral and numeral.mark}


def _finite(values: Floats) -> Parsed:
    is_infinite = np.isinf(values)
    finite = np.where(is_infinite, np.nan, values) if is_infinite.any() else values
    return Parsed(finite, is_infinite)


def read_plain(text: str, witnesses: Iterable[Cell]) -> Floats | None:
    """Cells joined by BREAK, if all are numbers as programs print them, which need no grammar."""
    if not text.isascii() or text.encode().translate(None, _PLAIN_CHARACTERS):
        return None
    if "." in text and not _proves_point(witnesses):
        return None
    with suppress(ValueError):
        return np.loadtxt([text or "nan"], delimiter=BREAK, ndmin=1)
    line = f",{text},".replace(BREAK, ",").replace("NA", "nan").replace(",,", ",nan,")
    with suppress(ValueError):  # With gaps.
        return np.loadtxt([line.replace(",,", ",nan,")[1:-1]], delimiter=",", ndmin=1)
    return None


def _proves_point(cells: Iterable[Cell]) -> bool:
    """Most columns prove it within a few cells. One that does not gets the full reading."""
    pointed = (parse_numeral(cell) for cell in cells if isinstance(cell, str) and "." in cell)
    first = list(islice(pointed, 20))
    is_plain = 2 * sum(bool(numeral and numeral.mark == ".") for numeral in first) > len(first)
    return is_plain or not first or _proved_mark([*first, *islice(pointed, 500)]) == "."


def _read_written(cells: Coded, hints: MarkHints, is_amount: bool) -> Parsed:
    numerals = [_as_numeral(cell, is_amount) for cell in cells.values]
    numerals, unit = _in_one_unit(cells, numerals, is_amount)
    mark = _settle_mark(cells, numerals, hints, is_amount)
    values = np.array([numeral and numeral.value(mark) for numeral in numerals], np.float64)
    values[np.isinf(values)] = np.nan
    is_stray = np.isnan(values)
    for position in np.flatnonzero(is_stray).tolist():
        is_stray[position] = not is_gap(cells.values[position])
    has_marks = any(numeral and numeral.with_point != numeral.with_comma for numeral in numerals)
    form = [_MARK_NAMES[mark] if has_marks else "", f"in {unit}" if unit else ""]
    return Parsed(values, is_stray, ", ".join(filter(None, form)), unit)


def _as_numeral(cell: Cell, is_amount: bool) -> Numeral | None:
    if isinstance(cell, str):
        return parse_numeral(cell, is_amount=is_amount)
    if isinstance(cell, date) or abs(cell) > 1e308:
        return None
    return Numeral(float(cell), float(cell), "", "", 0)


def _in_one_unit(
    cells: Coded, numerals: list[Numeral | None], is_amount: bool
) -> tuple[list[Numeral | None], str]:
    """Drops the numerals that are not in the column's unit, and names that unit."""
    units: Counter[str] = Counter()
    currencies: Counter[str] = Counter()
    for numeral, n_cells in zip(numerals, cells.counts().tolist(), strict=True):
        if numeral:
            units[numeral.unit] += n_cells
            currencies[numeral.currency] += n_cells
    del currencies[""]
    unit = max(units, key=lambda name: (units[name], not name), default="")
    currency = max(currencies, key=currencies.__getitem__, default="")
    has_percentages = any(numeral and numeral.power < 0 for numeral in numerals)
    forms = {unit} | {name for name in units if _are_one_word(name, unit)}
    allowed_units = forms | {""} if unit in _MEASURES else forms

    kept = list(numerals)
    for position, numeral in ((i, n) for i, n in enumerate(numerals) if n):
        in_currency = numeral.currency in (currency, "")
        if is_amount and not in_currency:
            problem = f"is in another currency than the rest ({currency}); convert them to one."
            raise UnclearCell(cells, position, problem)
        if is_amount and unit and numeral.unit not in forms:
            problem = f"is not in the same unit as the rest ({unit}); convert them to one."
            raise UnclearCell(cells, position, problem)
        # Beside 12%, a bare 0.12 is the same thing, but a bare 12 could be either.
        lacks_percent = has_percentages and not numeral.power and abs(numeral.value(".") or 0) >= 1
        fits = in_currency and numeral.unit in allowed_units and not lacks_percent
        kept[position] = numeral if fits else None
    return kept, " ".join(filter(None, [currency, unit]))


def _are_one_word(one: str, other: str) -> bool:
    """Room and rooms, or pokój and pokoje."""
    stem = max(3, len(one) - 3, len(other) - 3)
    return (one + other).isalpha() and one[:stem] == other[:stem]


def _proved_mark(numerals: Sequence[Numeral | None]) -> str | None:
    """The decimal mark, if the column's clear cells agree on it and are not a stray few."""
    witnesses = Counter(numeral.mark for numeral in numerals if numeral and numeral.mark)
    if len(witnesses) != 1:
        return None
    [(mark, n_witnesses)] = witnesses.items()
    last_digits = [
        round(max(abs(numeral.value(".") or 0), abs(numeral.value(",") or 0))) % 10
        for numeral in numerals
        if numeral and numeral.is_ambiguous and _lone_mark(numeral) == mark
    ]
    # One mistyped 21,10 must not turn cells like 211,000 into decimals, least of all round ones.
    if 2 * last_digits.count(0) > len(last_digits):
        return mark if len(last_digits) < n_witnesses else None
    return mark if len(last_digits) <= 3 + _MOST_DECIMALS_PER_WITNESS * (n_witnesses - 1) else None


def _lone_mark(ambiguous: Numeral) -> str:
    """The mark in a cell like 1.234, which is smaller when that mark is the decimal one."""
    return min(".,", key=lambda mark: abs(ambiguous.value(mark) or 0))


def _settle_mark(
    cells: Coded, numerals: list[Numeral | None], hints: MarkHints, is_amount: bool
) -> str:
    unclear = {i: numeral for i, numeral in enumerate(numerals) if numeral and numeral.is_ambiguous}
    proved = _proved_mark(numerals)
    if not unclear:
        return proved or "."
    if settled := proved or hints.stated or _implied_mark(list(unclear.values()), hints, is_amount):
        return settled
    position, example = next(iter(unclear.items()))
    problem = f"could be {example.with_point:.12g} or {example.with_comma:.12g}; give the decimal "
    raise UnclearCell(cells, position, problem + "mark with --decimal . or --decimal ,")


def _implied_mark(unclear: list[Numeral], hints: MarkHints, is_amount: bool) -> str | None:
    seen = {_lone_mark(numeral) for numeral in unclear}
    if len(seen) > 1:
        return None
    mark = seen.pop()
    other = "," if mark == "." else "."
    is_scaled = any(numeral.power for numeral in unclear)
    if not is_scaled and any(numeral.currency for numeral in unclear):
        return other  # Money is not written with three decimals.
    in_file = hints.marks_in_file() or ({"."} if hints.is_comma_separated else set())
    if in_file == {other}:
        return other
    # Files mix their marks, so a price of 211.000 needs more proof than its neighbours give.
    return mark if in_file == {mark} and (is_scaled or not is_amount) else None
