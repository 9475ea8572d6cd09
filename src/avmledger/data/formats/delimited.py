"""CSV and its kin, read as text so that nothing is typed before the whole column is seen."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise

import numpy as np

from avmledger.data.cells import BREAK, ROWS_IN_PIECE, Packed
from avmledger.data.formats.layout import HEAD_ROWS, count_named, filled, find_header
from avmledger.data.formats.table import Table, unique_names
from avmledger.data.limits import MAX_CELL_CHARACTERS, check_shape
from avmledger.data.options import ReadOptions
from avmledger.errors import InputError

INCOMPLETE_ROW = "incomplete row"
_SEPARATORS = "\t;|,"  # A tie goes to the earlier: commas also turn up inside numbers.
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_OPEN_QUOTE = "a quote that is not closed where its cell ends"
_NAME_THE_ENCODING = (
    "Try --encoding cp1252 for a CSV from Excel in English or a west European language, or "
    "--encoding utf-16 for its Unicode text. Other languages have their own, such as cp1250 "
    "(central European), cp1251 (Cyrillic), cp932 (Japanese), cp949 (Korean), and gbk or cp950 "
    "(Chinese)."
)

Line = tuple[int, list[str]]  # A row, and the line on which it starts.


class WrongEncoding(InputError):
    """A caller whose file --encoding does not govern gives its own advice after the `fault`."""

    def __init__(self, title: str, encoding: str, line: int) -> None:
        self.fault = f"{title} is not text in {encoding}, on line {line}"
        super().__init__(f"{self.fault}. {_NAME_THE_ENCODING}")


def read_delimited(data: bytes, title: str, options: ReadOptions) -> Table:
    data = _as_utf8(data, title, options.encoding or "UTF-8")
    separator = _find_separator(data, options)
    lines = _rows(data, separator, title)
    head = list(islice(lines, HEAD_ROWS))
    numbers, rows = [line for line, _ in head], [row for _, row in head]
    check_shape(title, 1, max(map(len, rows), default=0))
    header, start = find_header(rows, options, title, "line", numbers)
    headings = [str(cell) for cell in header]
    widths = Counter(len(row) for row in rows[start:] if len(row) > 1)
    width = max(widths, key=lambda n: (widths[n], n == len(headings)), default=len(headings))
    if separator != "," and width == len(headings) + 1 and _has_row_names(rows[start:]):
        headings.insert(0, "")
    n_named = max((n for n, name in enumerate(headings, start=1) if name.strip()), default=0)
    if width < n_named:
        raise InputError(
            f"The header of {title} on line {numbers[start - 1]} has {n_named} fields, but "
            f"the lines below it have {width}; check for a missing line end or separator."
        )
    if start < len(head) and b'"' not in data:  # With no quotes, no cell spans lines.
        check_shape(title, data.count(b"\n") - numbers[start] + 1, 1)

    n_columns, whole, short = len(headings), list[int](), list[int]()

    def whole_rows(body: Iterable[Line]) -> Iterator[list[str]]:
        """In a row of another width than the header's, cells may be under the wrong name."""
        for line, row in body:
            if len(row) != n_columns:
                if len(row) > max(n_columns, width) or filled(row[n_columns:]):
                    raise InputError(
                        f"{title} has {len(row)} fields on line {line}, but its header has "
                        f"{n_columns}; put quotes around a cell that holds the separator."
                    )
                if len(row) < n_named:
                    short.append(line)
                    continue
                row = row[:n_columns] + [""] * (n_columns - len(row))
            whole.append(line)
            yield row

    columns = {name: Packed([]) for name in unique_names(headings)}
    body = whole_rows(chain(head[start:], lines))
    while batch := list(islice(body, ROWS_IN_PIECE)):
        check_shape(title, len(whole) + len(short), n_columns)
        for column, cells in zip(columns.values(), zip(*batch, strict=True), strict=True):
            column.pieces.append(BREAK.join(cells))
    if len(short) > max(5, len(whole) // 20):
        raise InputError(
            f"{title} has {len(short):,} lines with fewer fields than its header, starting with "
            f"line {short[0]}; give every line all {n_named} fields."
        )
    return Table(
        title=title,
        names=tuple(columns),
        contents=columns,
        source_rows=np.array(whole, np.int64),
        row_word="line",
        is_comma_separated=separator == ",",
        set_aside=dict.fromkeys(short, INCOMPLETE_ROW),
        remarks={"title_rows": start - (not options.columns)},
    )


def _as_utf8(data: bytes, title: str, encoding: str) -> bytes:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        line = len((data[: getattr(error, "start", 0)] + b".").splitlines())
        raise WrongEncoding(title, encoding, line) from None
    except LookupError, ValueError:
        raise InputError(f"'{encoding}' is not an encoding. {_NAME_THE_ENCODING}") from None
    if len(_CONTROL.findall(text[:4096])) > max(len(text[:4096]) / 20, 5):
        raise WrongEncoding(title, encoding, 1)
    return text.replace(BREAK, "").removesuffix("\x1a").encode(errors="replace")


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline=None)


def _find_separator(data: bytes, options: ReadOptions) -> str:
    lines = [line[:MAX_CELL_CHARACTERS] for line in islice(_lines(data), HEAD_ROWS)]

    def merit(separator: str) -> tuple[int, int]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        split = [row for row in rows if len(row) > 1]
        n_alike = max(Counter(map(len, split)).values(), default=0)
        return max(count_named(split[:20], options), default=0), n_alike

    present = [separator for separator in _SEPARATORS if any(separator in line for line in lines)]
    return max(present, key=merit) if len(present) > 1 else "".join(present) or ","


def _rows(data: bytes, separator: str, title: str) -> Iterator[Line]:
    """The rows that are not empty."""
    reader = csv.reader(_lines(data), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            last = reader.line_num
            if last > line and any(_swallows_rows(cell, separator, len(row)) for cell in row):
                raise csv.Error
            if any(row):
                yield line, row
            line = last + 1
    except csv.Error as error:
        too_long = f"a cell of more than {MAX_CELL_CHARACTERS:,} characters, or "
        problem = too_long * ("field limit" in str(error)) + _OPEN_QUOTE
        raise InputError(f"{title} has, on line {line}, {problem}.") from None


def _swallows_rows(cell: str, separator: str, width: int) -> bool:
    """Two stray quotes in one column make a single cell of all the rows between them."""
    is_prose = width < 3 or f"{separator} " in cell
    return not is_prose and cell.count(separator) == (width - 1) * cell.count("\n") > 0


def _has_row_names(rows: list[list[str]]) -> bool:
    """R writes each row's number first, and no heading for it."""
    firsts = [row[0] for row in rows]
    are_numbers = all(cell.isdecimal() and cell[0] != "0" and len(cell) < 9 for cell in firsts)
    is_rising = are_numbers and all(int(a) < int(b) for a, b in pairwise(firsts))
    return is_rising and any(row[-1].strip() for row in rows)
