"""A column of dates, with the order of day and month decided from the whole column."""

import re
from contextlib import suppress
from datetime import date, datetime

import numpy as np

from avmledger.arrays import DAY, Dates, Floats
from avmledger.data.cells import Cell, Cells, Coded, Parsed, UnclearCell, as_coded, is_gap, sample
from avmledger.data.parsing.labels import spell
from avmledger.data.parsing.numerals import parse_numeral

DECIMAL_YEARS, WHOLE_YEARS, WHOLE_MONTHS = "decimal years", "years", "months or quarters"
_EARLIEST_YEAR, _LATEST_YEAR = 1600, 2200
_SERIAL_DAYS = (10_000, 80_000)  # 1927 to 2119. Smaller numbers are likelier to be something else.
_SERIAL_1970 = 25_569
_MOST_UNCLEAR_PER_WITNESS = 20

_MONTH_NAMES = """january januar janvier enero gennaio janeiro januari,
    february februar février febrero febbraio fevereiro februari,
    march märz mars marzo março maart mrz, april avril abril aprile, may mai mayo maggio maio mei,
    june juni juin junio giugno junho, july juli juillet julio luglio julho,
    august août agosto augustus, september septembre septiembre settembre setembro,
    october oktober octobre octubre ottobre outubro, november novembre noviembre novembro,
    december dezember décembre diciembre dicembre dezembro"""
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES.split(","), start=1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # Both juin and juillet.
}
_QUARTERS = {"q1": "1", "q2": "4", "q3": "7", "q4": "10"}
_TIME = re.compile(
    r"(?:(?:t|,? +)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)?|t\d{4,6})"
    r" ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$"
)
_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\b(?:de|of)\b"
)
_SEPARATORS = re.compile(r"[-/., 年月日년월일]+|(?<=\d)(?=[a-z])|(?<=[a-z]{3})(?=\d)")
_NUMBER = re.compile(r"\d{4,5}([.,]\d+)?")
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}

# What a cell can mean: one date, none, or one for each order of its fields that is a date.
Written = date | dict[str, date] | None


def read_dates(cells: Cells, date_format: str | None = None, from_1904: bool = False) -> Parsed:
    if not isinstance(cells, Coded) and cells.dtype.kind == "M":
        return Parsed(cells, np.zeros(len(cells), dtype=bool))
    coded = as_coded(cells).distinct()
    is_filled = np.array([not is_gap(cell) for cell in coded.values])
    days, form = _from_numbers(coded, date_format, from_1904) or _from_text(coded, date_format)
    return Parsed(days[coded.codes], (np.isnat(days) & is_filled)[coded.codes], form)


def may_be_dates(cells: Coded) -> bool:
    """A quick look, to spare a column of text the full reading. Bare numbers do not count."""
    filled = [cell for cell in sample(cells.values, 40) if not is_gap(cell)]
    written = [cell for cell in filled if parse_numeral(str(cell)) is None]
    return 2 * sum(bool(_parse(cell, None)) for cell in written) > len(filled)


def _from_numbers(cells: Coded, form: str | None, from_1904: bool) -> tuple[Dates, str] | None:
    """Years, decimal years or spreadsheet serial days, if that is what most cells hold."""
    texts = [spell(cell) for cell in cells.values]
    numbers = np.array(
        [float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else np.nan for text in texts]
    )
    counts = cells.counts()
    half = sum(n for text, n in zip(texts, counts.tolist(), strict=True) if not is_gap(text)) / 2
    is_year = (numbers >= _EARLIEST_YEAR) & (numbers < _LATEST_YEAR)
    is_serial = (numbers >= _SERIAL_DAYS[0]) & (numbers < _SERIAL_DAYS[1])
    if form and any(_with_format(text, form) for text in sample(texts)):
        return None
    days = np.full(len(texts), "NaT", dtype="datetime64[D]")
    if counts[is_serial].sum() > half:
        if numbers[is_serial].max() < _SERIAL_1970:  # Likelier to count from 1960 or 1970.
            problem = "counts days, but from when? Make the date with --derive, as in "
            example = "\"day=date '1970-01-01' + COLUMN::integer\"."
            raise UnclearCell(cells, int(np.argmax(is_serial)), problem + example)
        epoch = np.datetime64("1904-01-01" if from_1904 else "1899-12-30")
        days[is_serial] = epoch + numbers[is_serial].astype(np.int64) * DAY
        return days, "spreadsheet serial days"
    if counts[is_year].sum() <= half:
        return None
    years = numbers[is_year]
    hundredths = (years % 1 * 100).round(6)
    if np.isin(hundredths, np.arange(1, 13)).all():
        problem = "could be a decimal year or a year and month; for the latter give "
        raise UnclearCell(cells, int(np.argmax(is_year)), problem + "--date-format %Y.%m")
    days[is_year] = _from_years(years)
    return days, DECIMAL_YEARS if hundredths.any() else WHOLE_YEARS


def _from_years(years: Floats) -> Dates:
    whole = np.floor(years)
    starts = (whole - 1970).astype(np.int64).astype("datetime64[Y]")
    twelfths = (years - 1970) * 12
    if (years != whole).any() and np.abs(twelfths - twelfths.round()).max() < 0.05:
        # Twelfths count the months that have ended: 2013.25 is March, 2013.0 the December before.
        months = (twelfths.round().astype(np.int64) - 1).astype("datetime64[M]")
        return months.astype("datetime64[D]")
    first_days = starts.astype("datetime64[D]")
    ends = (starts + np.timedelta64(1, "Y")).astype("datetime64[D]")
    lengths = (ends - first_days).astype(np.int64)
    days: Dates = first_days + ((years - whole) * lengths + 1e-6).astype(np.int64) * DAY
    return days


def _from_text(cells: Coded, date_format: str | None) -> tuple[Dates, str]:
    # Without their times, a million timestamps are a few thousand days.
    bare = [
        _TIME.sub("", cell.strip().lower()) if isinstance(cell, str) and not date_format else cell
        for cell in cells.values
    ]
    coded = Coded(bare, np.arange(len(bare))).distinct()
    written = [_parse(cell, date_format) for cell in coded.values]
    open_cells = {i: cell for i, cell in enumerate(written) if isinstance(cell, dict) and cell}
    in_rows = Coded(coded.values, coded.codes[cells.codes])
    if date_format and open_cells:  # A date in another order casts doubt on those that seem to fit.
        problem = f"does not fit --date-format {date_format!r}."
        raise UnclearCell(in_rows, next(iter(open_cells)), problem)
    order = _settle_order(in_rows, open_cells)
    days = [cell.get(order) if isinstance(cell, dict) else cell for cell in written]
    dated = (cell for cell, day in zip(coded.values, days, strict=True) if day)
    form = date_format or _ORDERS.get(order, "")
    if not any(_has_day(cell, date_format) for cell in dated):
        form = WHOLE_MONTHS
    return np.array(days, dtype="datetime64[D]")[coded.codes], form


def _has_day(cell: Cell, date_format: str | None) -> bool:
    if isinstance(cell, date):
        return True
    if date_format and _with_format(spell(cell), date_format):
        return re.search("%[dj]", date_format) is not None
    fields = _fields(spell(cell))
    return len(fields) == 3 or (len(fields) == 1 and len(fields[0]) > len("YYYYMM"))


def _fields(text: str) -> list[str]:
    return [f for f in _SEPARATORS.split(_FILLER.sub(" ", _TIME.sub("", text.lower()))) if f]


def _settle_order(cells: Coded, open_cells: dict[int, dict[str, date]]) -> str:
    """The one order that fits every cell, or none if no cell depends on it."""
    if not open_cells:
        return ""
    fitting = set(_ORDERS)
    for position, readings in open_cells.items():
        fitting &= readings.keys()
        if not fitting:
            problem = "has its day and month in another order than the dates before it; "
            raise UnclearCell(cells, position, problem + _format_advice(cells, position, readings))
    _check_half_converted(cells, next(iter(open_cells)))
    unclear = [i for i, readings in open_cells.items() if len(set(readings.values())) > 1]
    n_witnesses = sum(len(readings) == 1 for readings in open_cells.values())
    if len(fitting) == 1 and len(unclear) <= _MOST_UNCLEAR_PER_WITNESS * max(n_witnesses, 1):
        return fitting.pop()
    for position in unclear:
        readings = open_cells[position]
        if len(fitting) > 1:
            readings = {order: day for order, day in readings.items() if order in fitting}
        if len(days := sorted(set(readings.values()))) > 1:
            problem = f"could be {' or '.join(map(str, days))}; "
            raise UnclearCell(cells, position, problem + _format_advice(cells, position, readings))
    return min(fitting)


def _check_half_converted(cells: Coded, position: int) -> None:
    """A spreadsheet in the wrong locale swaps day and month where it can, and leaves the rest."""
    converted = [cell for cell in cells.values if isinstance(cell, date)]
    if len(converted) >= 5 and max(day.day for day in converted) <= 12 < len(cells.values):
        problem = (
            "is text, while the dates that could be read either way were converted, so their "
            "days and months may be swapped; export the dates again from their source."
        )
        raise UnclearCell(cells, position, problem)


def _format_advice(cells: Coded, position: int, readings: dict[str, date]) -> str:
    text = str(cells.values[position])
    separator = next((letter for letter in text if not letter.isalnum()), "")
    year = "%Y" if re.search(r"\d{4}", text) else "%y"
    month = "%b" if re.search("[a-z]", text) else "%m"
    codes = {"d": "%d", "m": month, "y": year}
    orders = readings if len(readings) > 1 else ("dmy", "mdy")
    formats = (repr(separator.join(codes[field] for field in order)) for order in orders)
    return f"say which with --date-format {' or '.join(formats)}."


def _with_format(text: str, date_format: str) -> date | None:
    for candidate in (text, _TIME.sub("", text.lower()), text.zfill(8), text.zfill(6)):
        with suppress(ValueError, re.error):
            day = datetime.strptime(candidate, date_format)
            # strptime would read 1122022 as 11 February, though it is 01122022 less its zero.
            if not candidate.isdigit() or day.strftime(date_format) == candidate:
                return day.date()
    return None


def _parse(cell: Cell, date_format: str | None) -> Written:
    if isinstance(cell, date):
        return cell
    # As a number, October's 2022.10 has lost its zero.
    text = f"{cell:.2f}" if isinstance(cell, float) and date_format == "%Y.%m" else spell(cell)
    if date_format and (day := _with_format(text, date_format)):
        return day
    if len(text) > 60:
        return None
    fields = _fields(text)
    if len(fields) == 1 and fields[0].isdecimal() and len(digits := fields[0]) in (6, 8, 14):
        return _day(digits[:4], digits[4:6], digits[6:8] or "1")
    if len(fields) == 2:
        return _month(*fields) or _month(*reversed(fields))
    return _from_fields(fields) if len(fields) == 3 else None


def _from_fields(fields: list[str]) -> Written:
    first, second, third = fields
    if len(first) == 4 and first.isdecimal():
        return _day(first, second, third)
    if first in _MONTHS:
        return _day(third, first, second)
    if second in _MONTHS:  # 05-Jan-22 is how Excel and Oracle write the 5th.
        return _day(third, second, first)
    readings = {
        "dmy": _day(third, second, first),
        "mdy": _day(third, first, second),
        "ymd": _day(first, second, third),
    }
    return {order: day for order, day in readings.items() if day}


def _month(year: str, month: str) -> date | None:
    return _day(year, _QUARTERS.get(month, month), "1") if len(year) == 4 else None


def _day(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2 or not (year + day).isdecimal():
        return None
    full_year = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 69 else 1900)
    with suppress(ValueError, OverflowError):
        if _EARLIEST_YEAR <= full_year < _LATEST_YEAR:
            return date(full_year, _MONTHS.get(month) or int(month), int(day))
    return None
