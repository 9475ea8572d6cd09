"""CSV and its kin, read as text so that nothing is typed before the whole column is seen."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise

import numpy as np

from avmledger.arrays import Ints
from avmledger.data.cells import BREAK, Cells, Packed
from avmledger.data.formats.layout import (
    HEAD_ROWS,
    check_columns_option,
    count_named,
    filled,
    find_header,
)
from avmledger.data.formats.table import Table, unique_names
from avmledger.data.limits import MAX_CELL_CHARACTERS, check_shape
from avmledger.data.options import ReadOptions
from avmledger.errors import InputError

INCOMPLETE_ROW = "incomplete row"
_SEPARATORS = "\t;|,"  # A tie goes to the earlier: commas also turn up inside numbers.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp950", "gb18030", "cp932", "cp1251"]
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")
_OPEN_QUOTE = "a quote that is not closed where its cell ends"
_BATCH_ROWS = 500  # Few enough to stay in the cache, and not to wake the garbage collector.

Batch = tuple[list[list[str]], Sequence[int]]  # Rows, and the line on which each starts.


def read_delimited(data: bytes, title: str, options: ReadOptions) -> Table:
    data = _as_utf8(data, title, options.encoding)
    separator = _find_separator(data, options)
    batches = _batches(data, separator, title)
    head: list[list[str]] = []
    head_lines: list[int] = []
    for rows, lines in batches:
        head += rows
        head_lines += lines
        if len(head) >= HEAD_ROWS:
            break
    check_shape(title, 1, max(map(len, head), default=0))
    header, start = find_header(head[:HEAD_ROWS], options, title, "line", head_lines)
    headings = [str(cell) for cell in header]
    width = _usual_width(head[start:], len(headings))
    check_columns_option(options, width, title)
    if separator != "," and width == len(headings) + 1 and _has_row_names(head[start:]):
        headings.insert(0, "")
    n_named = max((n for n, name in enumerate(headings, start=1) if name.strip()), default=0)
    if width < n_named:
        raise InputError(
            f"The header of {title} on line {head_lines[start - 1]} has {n_named} fields, but "
            f"the lines below it have {width}; check for a missing line end or separator."
        )
    shape = _Shape(title, len(headings), width, n_named)
    if start < len(head) and b'"' not in data:  # With no quotes, no cell spans lines.
        check_shape(title, data.count(b"\n") - head_lines[start] + 1, 1)
    columns, source_rows = _gathered(chain([(head[start:], head_lines[start:])], batches), shape)
    names = unique_names(headings)
    return Table(
        title=title,
        names=names,
        contents=dict(zip(names, columns, strict=True)),
        source_rows=source_rows,
        row_word="line",
        is_comma_separated=separator == ",",
        set_aside=dict.fromkeys(shape.short_lines, INCOMPLETE_ROW),
    )


class _Shape:
    """Holds rows to the header's width. In any other row, cells may be under the wrong name."""

    def __init__(self, title: str, n_columns: int, usual_width: int, n_named: int) -> None:
        self.title = title
        self.n_columns = n_columns
        self.widest = max(n_columns, usual_width)
        self.n_named = n_named
        self.short_lines: list[int] = []

    def conform(self, batch: Batch) -> Batch:
        if set(map(len, batch[0])) == {self.n_columns}:
            return batch
        rows, lines = [], []
        for row, line in zip(*batch, strict=True):
            if len(row) > self.widest or filled(row[self.n_columns :]):
                raise InputError(
                    f"{self.title} has {len(row)} fields on line {line}, but its header has "
                    f"{self.n_columns}; put quotes around a cell that holds the separator."
                )
            if len(row) < self.n_named:
                self.short_lines.append(line)
            else:
                rows.append(row[: self.n_columns] + [""] * (self.n_columns - len(row)))
                lines.append(line)
        return rows, lines

    def check_few_are_short(self, n_whole: int) -> None:
        if len(self.short_lines) > max(5, n_whole // 20):
            raise InputError(
                f"{self.title} has {len(self.short_lines):,} lines with fewer fields than its "
                f"header, starting with line {self.short_lines[0]}; give every line all "
                f"{self.n_named} fields."
            )


def _gathered(batches: Iterable[Batch], shape: _Shape) -> tuple[list[Cells | Packed], Ints]:
    """The columns, and the line on which each row starts."""
    pieces: list[list[str]] = [[] for _ in range(shape.n_columns)]
    source_rows = [np.empty(0, np.int64)]
    n_rows = 0
    for batch in batches:
        rows, lines = shape.conform(batch)
        n_rows += len(rows)
        check_shape(shape.title, n_rows, shape.n_columns)
        source_rows.append(np.array(lines, np.int64))
        for piece, cells in zip(pieces, zip(*rows, strict=True), strict=False):
            piece.append(BREAK.join(cells))
    shape.check_few_are_short(n_rows)
    columns: list[Cells | Packed] = [Packed(BREAK.join(pieces.pop(0))) for _ in range(len(pieces))]
    return columns, np.concatenate(source_rows)


def _as_utf8(data: bytes, title: str, encoding: str | None) -> bytes:
    if encoding or not data.isascii():
        data = _decode(data, title, encoding).removeprefix("\ufeff").encode(errors="replace")
    start = data[:4096].decode(errors="ignore")
    if 100 * len(_CONTROL.findall(start)) > len(start):
        raise InputError(_not_text(title))
    if start.lstrip().lower().startswith(("<!doctype", "<html", "<?xml", "<table", '{"', "[{")):
        raise InputError(f"{title} holds HTML, XML or JSON; save it as CSV, xlsx or Parquet.")
    return data.replace(b"\0", b"").removesuffix(b"\x1a")


def _decode(data: bytes, title: str, encoding: str | None) -> str:
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeError as error:
        if encoding:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            message = f"{title} is not in {encoding} on line {line}; check --encoding."
            raise InputError(message) from None
    except (LookupError, ValueError):
        message = f"--encoding '{encoding}' is not an encoding; try utf-8, cp1252 or cp1250."
        raise InputError(message) from None

    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_ENCODINGS).best()
    if best is None:
        raise InputError(_not_text(title))
    return str(best)


def _not_text(title: str) -> str:
    return (
        f"{title} is not a workbook, Parquet or text in a usual encoding; "
        "if it is text, name its encoding with --encoding."
    )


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


def _batches(data: bytes, separator: str, title: str) -> Iterator[Batch]:
    """The rows that are not empty."""
    reader = csv.reader(_lines(data), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, _BATCH_ROWS))
        except csv.Error as error:
            problem = _OPEN_QUOTE
            if "field limit" in str(error):
                problem = f"a cell of more than {MAX_CELL_CHARACTERS:,} characters, or {problem}"
            line = _starting_lines(rows, first)[-1]
            raise InputError(f"{title} has, on line {line}, {problem}.") from None
        if not rows:
            return
        lines: Sequence[int] = range(first, reader.line_num + 1)
        if len(lines) != len(rows):
            lines = _starting_lines(rows, first)[:-1]
            for row, line in zip(rows, lines, strict=True):
                if any(_swallows_rows(cell, separator, len(row)) for cell in row if "\n" in cell):
                    raise InputError(f"{title} has, on line {line}, {_OPEN_QUOTE}.")
        if not all(map(any, rows)):
            lines = [line for line, row in zip(lines, rows, strict=True) if any(row)]
            rows = list(filter(any, rows))
        yield rows, lines


def _swallows_rows(cell: str, separator: str, width: int) -> bool:
    """Two stray quotes in one column make a single cell of all the rows between them."""
    is_prose = width < 3 or f"{separator} " in cell
    return not is_prose and cell.count(separator) == (width - 1) * cell.count("\n")


def _starting_lines(rows: list[list[str]], first: int) -> list[int]:
    """The line on which each row starts, and then the line after the last."""
    lines = [first]
    for row in rows:
        lines.append(lines[-1] + 1 + "".join(row).count("\n"))
    return lines


def _usual_width(rows: list[list[str]], header_width: int) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda n: (widths[n], n == header_width), default=header_width)


def _has_row_names(rows: list[list[str]]) -> bool:
    """R writes each row's number first, and no heading for it."""
    firsts = [row[0] for row in rows]
    are_numbers = all(cell.isdecimal() and cell[0] != "0" and len(cell) < 9 for cell in firsts)
    is_rising = are_numbers and all(int(a) < int(b) for a, b in pairwise(firsts))
    return is_rising and any(row[-1].strip() for row in rows)
