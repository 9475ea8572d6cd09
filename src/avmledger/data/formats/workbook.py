"""Sheets of xlsx, xls, xlsb and ods workbooks."""

import io
import re
import zipfile
import zlib

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from avmledger.data.cells import Cell, Cells, Coded, Packed, as_cell, factorize
from avmledger.data.formats.layout import HEAD_ROWS, check_columns_option, count_named, find_header
from avmledger.data.formats.table import Table, folded, unique_names
from avmledger.data.limits import MAX_SHEET_CELLS, check_shape, check_size, unpacked_limit
from avmledger.data.options import ReadOptions
from avmledger.errors import InputError
from avmledger.wording import listed, nearest

_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d')
_ROW_NUMBER = re.compile(rb'row r="(\d{1,9})"')
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)

Sheet = dict[int, list[Cell]]  # The rows that are not empty, by their number.


def read_workbook(data: bytes, title: str, options: ReadOptions) -> Table:
    sheets = read_sheets(data, title, None if options.sheet is None else str(options.sheet))
    name = _choose(sheets, title, options)
    numbers, rows = list(sheets[name]), list(sheets[name].values())
    if len(sheets) > 1 or options.sheet:
        title = f"sheet '{name}' of {title}"
    header, start = find_header(rows[:HEAD_ROWS], options, title, "row", numbers)
    check_columns_option(options, len(rows[0]), title)
    names = unique_names(header)
    columns = zip(*rows[start:], strict=True)
    contents: dict[str, Cells | Packed] = {
        name: Coded(*factorize(cells)) for name, cells in zip(names, columns, strict=False)
    }
    source_rows = np.array(numbers[start:], np.int64)
    return Table(title=title, names=names, contents=contents, source_rows=source_rows)


def read_sheets(data: bytes, title: str, only: str | None = None) -> dict[str, Sheet]:
    """The sheet asked for, or else every visible one."""
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(data, title)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            return {name: _read_sheet(book, name, title) for name in _names(book, title, only)}
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{title} cannot be opened as a workbook: it is damaged, has a password, "
            "or is an archive that must be unpacked first."
        ) from None


def _names(book: CalamineWorkbook, title: str, only: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if only is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    by_number = {str(number): name for number, name in enumerate(names, start=1)}
    if found := (by_number | {folded(name): name for name in names}).get(folded(only)):
        return [found]
    raise InputError(f"{title} has no sheet '{only}'; {nearest(only, names)}")


def _read_sheet(book: CalamineWorkbook, name: str, title: str) -> Sheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    check_shape(title, sheet.height, sheet.width)
    first = (sheet.start or (0, 0))[0] + 1
    return {
        number: [cell if type(cell) is float else as_cell(cell) for cell in row]
        for number, row in enumerate(sheet.to_python(), start=first)
        if any(not isinstance(cell, str) or cell.strip() for cell in row)
    }


def _choose(sheets: dict[str, Sheet], title: str, options: ReadOptions) -> str:
    """The one sheet that holds the named columns. Taking one of several would drop sales."""
    if not sheets:
        raise InputError(f"{title} has no visible sheet; name one with --sheet.")
    matches = {
        name: max(count_named(list(rows.values())[:HEAD_ROWS], options), default=0)
        for name, rows in sheets.items()
        if len(rows) > 1
    }
    most = max(matches.values(), default=0)
    best = [name for name, n_matches in matches.items() if n_matches == most]
    if len(best) > 1 and (most or options.columns):
        names = listed(f"'{name}'" for name in best)
        raise InputError(f"{title} has such columns on the sheets {names}; choose with --sheet.")
    return max(best or sheets, key=lambda name: len(sheets[name]))


def _check_unpacked_size(data: bytes, title: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_size(title, size, unpacked_limit(len(data)), "bytes when unpacked")
        for member in archive.infolist():
            if "worksheets/" in member.filename and member.filename.endswith(".xml"):
                # One far-off cell makes the reader allocate the whole rectangle up to it.
                n_cells = _far_extent(archive.read(member))
                check_size(f"A sheet of {title}", n_cells, MAX_SHEET_CELLS, "cells in its range")


def _far_extent(xml: bytes) -> int:
    far_columns = set(_FAR_COLUMN.findall(xml))
    if not far_columns:
        return 0
    width = max(
        sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
        for letters in far_columns
    )
    return int(width * max(map(int, _ROW_NUMBER.findall(xml)), default=0))
