"""Sheets of xlsx, xls, xlsb and ods workbooks."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import python_calamine as calamine

from avmledger.data.cells import Cell, Coded, as_cell, factorize
from avmledger.data.formats.layout import HEAD_ROWS, count_named, find_header
from avmledger.data.formats.table import Table, folded, unique_names
from avmledger.data.limits import MAX_SHEET_CELLS, check_shape, check_size, unpacked_limit
from avmledger.data.options import ReadOptions
from avmledger.errors import InputError
from avmledger.wording import listed, nearest

MERGED_PRICE = "merged price"
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d')
_ROW_NUMBER = re.compile(rb'row r="(\d{1,9})"')
_HIDDEN_ROW = re.compile(rb'row [^<>]*?hidden="(?:1|true)"')
# In xlsx's XML, and in xls's Date1904 record with the start of the record after it.
_FROM_1904 = re.compile(rb'date1904="(?:1|true)"|"\0\x02\0\x01\0\x0e\0\x02\0')
_DAMAGE = (calamine.CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError)

Rows = dict[int, list[Cell]]  # Those that are not empty, by their number.
Merged = list[tuple[int, list[int]]]  # A column, and the rows that share one cell of it.


class Sheet(NamedTuple):
    rows: Rows
    merged: Merged
    n_hidden_rows: int
    counts_from_1904: bool


def read_workbook(data: bytes, title: str, options: ReadOptions) -> Table:
    sheets = read_sheets(data, title, None if options.sheet is None else str(options.sheet))
    name = _choose(sheets, title, options)
    sheet = sheets[name]
    numbers, rows = list(sheet.rows), list(sheet.rows.values())
    if len(sheets) > 1 or options.sheet:
        title = f"sheet '{name}' of {title}"
    header, start = find_header(rows[:HEAD_ROWS], options, title, "row", numbers)
    names = unique_names(header)
    # One price for several rows is the price of none of them.
    prices = [i for i, name in enumerate(names) if folded(name) == folded(options.target or "")]
    shared = {n for i, tied in sheet.merged if i in prices and tied[1:] for n in tied}
    shared -= {*numbers[:start]}
    body = [number for number in numbers[start:] if number not in shared]
    columns = zip(names, zip(*map(sheet.rows.get, body), strict=True), strict=False)
    contents = {name: Coded(*factorize(cells)) for name, cells in columns}
    table = Table(title, names, contents, np.array(body), counts_from_1904=sheet.counts_from_1904)
    remarks = {"title_rows": start - (not options.columns), "hidden_rows": sheet.n_hidden_rows}
    return replace(table, set_aside=dict.fromkeys(shared, MERGED_PRICE), remarks=remarks)


def read_sheets(data: bytes, title: str, only: str | None = None) -> dict[str, Sheet]:
    """The sheet asked for, or else every visible one."""
    try:
        settings, hidden = _look_inside(data, title) if data.startswith(b"PK") else (data, {})
        from_1904, is_ods = bool(_FROM_1904.search(settings)), b"opendocument" in data[:100]
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            sheets = {}
            for name in _names(book, title, only):
                sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
                check_shape(title, sheet.height, sheet.width)
                sheets[name] = Sheet(*_cells(sheet, not is_ods), hidden.get(name, 0), from_1904)
            return sheets
    except InputError:
        raise
    except (*_DAMAGE, EOFError, OSError, KeyError, RuntimeError, ValueError):
        raise InputError(
            f"{title} cannot be opened as a workbook: it is damaged, has a password, "
            "or is an archive that must be unpacked first."
        ) from None


def _names(book: calamine.CalamineWorkbook, title: str, only: str | None) -> list[str]:
    sheets = [
        sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    if only is None:
        return [
            sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible
        ]
    names = [sheet.name for sheet in sheets]
    by_number = {str(number): name for number, name in enumerate(names, start=1)}
    if found := (by_number | {folded(name): name for name in names}).get(folded(only)):
        return [found]
    raise InputError(f"{title} has no sheet '{only}'; {nearest(only, names)}")


def _cells(sheet: calamine.CalamineSheet, has_merged: bool) -> tuple[Rows, Merged]:
    """Each row gets a cell that it shares with the rows above. Across, a cell stays single."""
    first_row, first_column = sheet.start or (0, 0)
    cells: list[list[Any]] = sheet.to_python(preserve_errors=True)
    rows = {
        number: [c if type(c) is float else as_cell(getattr(c, "value", c)) for c in row]
        for number, row in enumerate(cells, start=first_row + 1)
        if any(not isinstance(cell, str) or cell.strip() for cell in row)
    }
    merged = []
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merged else []:
        if top + 1 in rows and 0 <= (column := left - first_column) < sheet.width:
            tied = [
                n for n in range(top + 1, min(bottom, first_row + sheet.height) + 2) if n in rows
            ]
            for number in tied:
                rows[number][column] = rows[top + 1][column]
            merged.append((column, tied))
    return rows, merged


def _choose(sheets: dict[str, Sheet], title: str, options: ReadOptions) -> str:
    """The one sheet that holds the named columns. Taking one of several would drop sales."""
    if not sheets:
        raise InputError(f"{title} has no visible sheet; name one with --sheet.")
    matches = {
        name: max(count_named(list(sheet.rows.values())[:HEAD_ROWS], options), default=0)
        for name, sheet in sheets.items()
        if len(sheet.rows) > 1 and len(sheets) > 1
    }
    most = max(matches.values(), default=0)
    best = [name for name, n_matches in matches.items() if n_matches == most]
    if len(best) > 1 and (most or options.columns):
        names = listed(f"'{name}'" for name in best)
        raise InputError(f"{title} has such columns on the sheets {names}; choose with --sheet.")
    return max(best or sheets, key=lambda name: len(sheets[name].rows))


def _look_inside(data: bytes, title: str) -> tuple[bytes, dict[str, int]]:
    """Checks sizes, and gives what calamine does not: settings, and each sheet's hidden rows."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_size(title, size, unpacked_limit(len(data)), "bytes when unpacked")
        if "xl/workbook.xml" not in archive.namelist():
            return b"", {}
        settings, hidden = archive.read("xl/workbook.xml"), {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {link.get("Id"): link.attrib["Target"].lstrip("/") for link in links}
        for sheet in ElementTree.fromstring(settings).iterfind(".//{*}sheet"):
            path = next((paths[v] for k, v in sheet.items() if k.endswith("}id") and v), "")
            xml = archive.read("xl/" + path.removeprefix("xl/")) if path else b""
            # One far-off cell makes the reader allocate the whole rectangle up to it.
            check_size(f"A sheet of {title}", _extent(xml), MAX_SHEET_CELLS, "cells in its range")
            hidden[sheet.attrib["name"]] = len(_HIDDEN_ROW.findall(xml))
    return settings, hidden


def _extent(xml: bytes) -> int:
    letters = max(set(_FAR_COLUMN.findall(xml)), key=lambda name: (len(name), name), default=b"")
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
    return int(width and width * max(map(int, _ROW_NUMBER.findall(xml)), default=0))
