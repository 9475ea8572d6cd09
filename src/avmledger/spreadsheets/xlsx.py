"""Sheets as an Excel workbook, written row by row, with nothing lost to Excel's limits."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell

from avmledger.errors import InputError
from avmledger.outputs import replacing
from avmledger.spreadsheets.sheet import Cell, Link, Sheet
from avmledger.spreadsheets.styles import EVERY_CELL, STYLES
from avmledger.spreadsheets.values import parts, storable

MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_LONGEST_NAME = 31
_LONG_TEXT = "Long text"
# In characters.
_NARROWEST, _NOTE_WIDTH, _PORTRAIT_WIDTH, _SHRINKS_TO_A_PAGE = 8, 90, 100, 280
_LINE_POINTS, _TALLEST_POINTS = 15, 409


def write_xlsx(path: Path, sheets: Sequence[Sheet], footer: str = "") -> None:
    """`footer` is printed on every page."""
    with replacing(path) as draft, TemporaryDirectory() as scratch, draft.open("wb") as out:
        book = _Book(Workbook(out, {"constant_memory": True, "tmpdir": scratch}), footer)
        book.excel.use_zip64()  # Only a part over 4 GB is stored that way.
        try:
            book.add_all(sheets)
        finally:
            book.close()


class _Book:
    def __init__(self, excel: Any, footer: str) -> None:
        self.excel, self.footer = excel, footer
        self.long_texts: list[list[Any]] = []
        self.names: dict[str, str] = {}
        self._taken = {"history"}  # Excel keeps that name for itself.
        self._formats: dict[tuple[Any, ...], Any] = {}
        self.long_text_name = self._new_name(_LONG_TEXT)

    def add_all(self, sheets: Sequence[Sheet]) -> None:
        names = [self._new_name(sheet.name) for sheet in sheets]
        self.names = {sheet.name: name for sheet, name in zip(sheets, names, strict=True)}
        for sheet, name in zip(sheets, names, strict=True):
            self._add(replace(sheet, name=name))
        if self.long_texts:
            headings = ["Sheet", "Cell", "Part", "Text"]
            self._add(Sheet(self.long_text_name, headings, self.long_texts))

    def close(self) -> None:
        try:
            self.excel.close()
        except FileCreateError as error:
            raise error.args[0] from error  # The system's own, such as a full disk.

    def format(
        self, number_format: str | None, style: str | None, align: str = "left", wraps: bool = False
    ) -> Any:
        key = (number_format, style, align, wraps)
        if key not in self._formats:
            settings = {"num_format": number_format or 0, "align": align, "text_wrap": wraps}
            settings["indent"] = int(align == "left")  # To stand off from a number before it.
            self._formats[key] = self.excel.add_format(EVERY_CELL | settings | STYLES[style])
        return self._formats[key]

    def _add(self, sheet: Sheet) -> None:
        """Rows that one sheet has no room for go on in the next."""
        if len(sheet.headings) > _MOST_COLUMNS:
            raise InputError(
                f"A sheet holds {_MOST_COLUMNS:,} columns, not {len(sheet.headings):,}: write CSV."
            )
        rows, name = iter(sheet.rows), sheet.name
        sample = list(islice(rows, 100))
        rows = chain(sample, rows)
        while True:
            page = _Page(self, name, sheet, sample)
            page.add_rows(rows)
            if not (more := list(islice(rows, 1))):
                page.finish(sheet.notes)
                return
            rows, name = chain(more, rows), self._new_name(sheet.name)
            page.finish([f"The table goes on in the sheet '{name}'."] if sheet.title else [])

    def _new_name(self, wanted: str) -> str:
        plain = " ".join(re.sub(r"[][:*?/\\'\x00-\x1f]|[^\x00-\uffff]", " ", wanted).split())
        name, number = _shortened(plain or "Sheet", _LONGEST_NAME), 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{_shortened(plain, _LONGEST_NAME - len(str(number)) - 3)} ({number})"
        self._taken.add(name.casefold())
        return name


class _Page:
    def __init__(self, book: _Book, name: str, sheet: Sheet, sample: list[Sequence[Any]]) -> None:
        """Headings are aligned as the cells in the `sample` of rows are."""
        self._book, self._sheet, self._excel = book, sheet, book.excel.add_worksheet(name)
        self._formats = [sheet.formats.get(heading) for heading in sheet.headings]
        self._widths = [0] * len(sheet.headings)
        n_columns = len(sheet.headings)
        self._widest = 100 if n_columns <= 4 else 48 if n_columns <= 12 else 34  # Then text wraps.
        self._heading_line = self._line = 0
        self._n_lines = 1  # Of text, in the row being written.
        if sheet.title:
            self._write_across(0, sheet.title, "title")
            self._write_across(1, sheet.subtitle, "subtitle")
            self._heading_line = self._line = 2
        for column, heading in enumerate(sheet.headings):
            text, _ = self._text(column, heading, None)
            is_numeric = any(_is_number(row[column]) for row in sample)
            style = book.format("@", "heading", "right" if is_numeric else "left")
            self._excel.write_string(self._line, column, text, style)
        narrowed = [_two_line_width(heading) for heading in sheet.headings]
        self._widths = [width + width // 8 + 1 for width in narrowed]
        # The filters' buttons sit at the foot of the row, and would cover a heading there.
        is_broken = narrowed != [len(heading) for heading in sheet.headings]
        self._excel.set_row(self._line, _LINE_POINTS * max(self._n_lines, 1 + is_broken) + 12)

    def add_rows(self, rows: Iterator[Sequence[Any]]) -> None:
        for_notes = len(self._sheet.notes) + 2 if self._sheet.title else 0
        for row in islice(rows, MOST_ROWS - self._line - 1 - for_notes):
            self._line, self._n_lines = self._line + 1, 1
            for column, value in enumerate(row):
                self._write(column, value)
            if self._n_lines > 1:  # LibreOffice does not make a row fit its text.
                self._excel.set_row(self._line, min(_LINE_POINTS * self._n_lines, _TALLEST_POINTS))

    def finish(self, notes: Sequence[str]) -> None:
        excel, first, last = self._excel, self._heading_line, self._line
        widths = [max(_NARROWEST, min(width, self._widest)) + 2 for width in self._widths]
        for column, width in enumerate(widths):
            excel.set_column(column, column, width)
        # Notes under a narrow table run on over empty columns.
        spanned = list(widths)
        while notes and sum(spanned) < _NOTE_WIDTH:
            spanned.append(_NARROWEST)
        for line, note in enumerate(notes, last + 2):
            self._write_note(line, note, spanned)
        excel.freeze_panes(first + 1, 0)
        excel.autofilter(first, 0, last, len(widths) - 1)
        excel.ignore_errors({"number_stored_as_text": f"A1:XFD{MOST_ROWS}"})
        excel.hide_gridlines(2 if self._sheet.title else 1)
        self._set_up_printing(sum(spanned))

    def _write(self, column: int, value: Any) -> None:
        excel, line = self._excel, self._line
        number_format, style = self._formats[column], None
        if isinstance(value, Link):
            name = self._book.names[value.sheet]
            target = f"internal:{quote_sheetname(name)}!A1"
            excel.write_url(line, column, target, self._book.format(None, "link"), name)
            self._widths[column] = max(self._widths[column], len(name))
            return
        if isinstance(value, Cell):
            value, number_format, style = value
        value = storable(value)
        # Left to choose, the writer takes some text for a formula whatever its settings.
        if isinstance(value, str):
            excel.write_string(line, column, *self._text(column, value, style))
            return
        align = "left"
        if value is None:
            write, width = excel.write_blank, 0
        elif isinstance(value, bool):
            write, width = excel.write_boolean, 5
        elif isinstance(value, date):
            has_time = isinstance(value, datetime)
            number_format = number_format or ("yyyy-mm-dd" + " hh:mm:ss" * has_time)
            write, width = excel.write_datetime, len(number_format)
        else:
            if number_format is None and isinstance(value, int):
                number_format = "0"  # Or a long one is shown with an exponent.
            write, width = excel.write_number, _number_width(value, number_format)
            align = "right"
        write(line, column, value, self._book.format(number_format, style, align))
        if width > self._widths[column]:
            self._widths[column] = width

    def _text(self, column: int, text: str, style: str | None) -> tuple[str, Any]:
        """What to write and its format. In a cell formatted as text, editing makes no formula."""
        first, *rest = parts(text)
        if rest:
            place = [self._excel.name, xl_rowcol_to_cell(self._line, column)]
            self._book.long_texts += [[*place, *part] for part in enumerate([first, *rest], 1)]
            name = self._book.long_text_name
            first = f"[Too long for a cell: see the sheet '{name}'.] {first[:200]}…"
        width = len(first) + len(first) // 10
        if width > self._widths[column]:
            self._widths[column] = width
        # Some releases of Excel show only #### for longer text in that format.
        number_format = "@" if len(first) < 256 else None
        wraps = width > self._widest or "\n" in first
        if wraps:
            self._n_lines = max(self._n_lines, _n_lines(first, self._widest))
        return first, self._book.format(number_format, style, wraps=wraps)

    def _write_across(self, line: int, text: str, style: str) -> None:
        self._excel.write_string(line, 0, parts(text)[0], self._book.format(None, style))

    def _write_note(self, line: int, note: str, widths: Sequence[int]) -> None:
        n_columns = next(n for n in range(1, len(widths) + 1) if sum(widths[:n]) >= _NOTE_WIDTH)
        n_lines = _n_lines(note, sum(widths[:n_columns]))
        self._excel.set_row(line, min(_LINE_POINTS * n_lines + 2, _TALLEST_POINTS))
        if n_columns > 1:
            self._excel.merge_range(
                line, 0, line, n_columns - 1, "", self._book.format(None, "note")
            )
        self._write_across(line, note, "note")

    def _set_up_printing(self, width: int) -> None:
        excel = self._excel
        if width > _PORTRAIT_WIDTH:
            excel.set_landscape()
        excel.fit_to_pages(math.ceil(width / _SHRINKS_TO_A_PAGE), 0)
        excel.repeat_rows(self._heading_line)
        if width > _SHRINKS_TO_A_PAGE:
            excel.repeat_columns(0)
        excel.set_margins(left=0.5, right=0.5, top=0.6, bottom=0.75)
        excel.set_footer(f"&L&7 {self._book.footer.replace('&', '&&')}&R&8 &A, page &P")


def _is_number(cell: Any) -> bool:
    return type(storable(cell.value if isinstance(cell, Cell) else cell)) in (int, float)


def _n_lines(text: str, width: int) -> int:
    return sum(len(textwrap.wrap(line, width - 2)) or 1 for line in text.split("\n"))


def _number_width(value: float, number_format: str | None) -> int:
    """A little too much is harmless, but with too little Excel shows ####."""
    whole = len(f"{value:,.0f}")
    if number_format is None:
        return max(whole + 3, min(len(str(value)), 11))
    shown = number_format.rpartition(";")[2].lstrip("+-#,0")
    return whole + len(shown) + 1 + 2 * ("%" in shown)


def _two_line_width(heading: str) -> int:
    if len(heading) <= 14:
        return len(heading)
    breaks = [i for i, character in enumerate(heading) if character == " "]
    return min([len(heading), *(max(i, len(heading) - i - 1) for i in breaks)])


def _shortened(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most + 1].rsplit(" ", 1)[0][:most].rstrip(",;")
