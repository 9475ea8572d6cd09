"""Rows inside a table that are no property: second headings, totals and footnotes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import compress

import numpy as np

from avmledger.data.cells import BREAK, Cell, Coded, Packed, as_coded, cell_at, is_gap
from avmledger.data.formats.layout import filled, is_figure
from avmledger.data.formats.table import Table, folded
from avmledger.data.parsing.numerals import parse_numeral

HEADING_ROW = "heading row"
TOTAL_ROW = "total row"
NOTE_ROW = "note row"

_TOTALS = (
    "(?:grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|итого|всего|合計|合计|總計|总计|小計"
)
_TOTAL_LABEL = re.compile(rf"(?:{_TOTALS})(?:[ :].{{0,60}})?|.{{1,60}} (?:sub)?totals?:?")
_STATISTIC_LABEL = re.compile("(?:average|avg|mean|median|min|minimum|max|maximum|count):?")
_HINTS = ("tota", "sum", "gesamt", "итого", "всего", "計", "计")
_FOOT_ROWS = 8
_NOT_LETTERS = b"0123456789.,-+/: \0"


def set_aside_non_sales(table: Table) -> Table:
    rows = _Rows(table)
    reasons = dict.fromkeys(rows.notes(), NOTE_ROW) | dict.fromkeys(rows.totals(), TOTAL_ROW)
    reasons |= dict.fromkeys(rows.headings(), HEADING_ROW)
    if not reasons:
        return table
    by_source_row = {int(table.source_rows[row]): reason for row, reason in reasons.items()}
    body = np.delete(np.arange(rows.n_rows), list(reasons))
    return replace(table, set_aside=table.set_aside | by_source_row, body=body)


class _Rows:
    """Looks at single rows of a table that is held by columns."""

    def __init__(self, table: Table) -> None:
        self.table, self.names = table, list(table.contents)
        self.n_rows = n_rows = len(table.source_rows)
        self.at = cache(lambda row: [cell_at(cells, row) for cells in table.contents.values()])
        self.foot = range(max(1, n_rows - _FOOT_ROWS), n_rows)

    def headings(self) -> Iterator[int]:
        """A row of units or translations under the header, and the header again further down."""
        has_figure = list(map(is_figure, self.at(2))) if self.n_rows > 2 else []
        for row in (0, 1) if sum(has_figure) > 1 else ():
            n_words = sum(not is_gap(cell) for cell in compress(self.at(row), has_figure))
            if n_words < 2 or any(map(is_figure, self.at(row))):
                break
            yield row
        keys = [folded(name) for name in self.names]
        for name, key in zip(self.names[:2], keys, strict=False):
            for row in self._matching(name, (key,), re.compile(re.escape(key))):
                n_alike = sum(map(str.__eq__, keys, map(folded, self.at(row)), strict=False))
                if 2 * n_alike > len(keys):
                    yield row

    def notes(self) -> Iterator[int]:
        for row in reversed(self.foot) if len(self.table.names) == len(self.names) > 2 else ():
            cells = filled(self.at(row))
            if len(cells) != 1 or len(str(cells[0]).split()) < 2 or is_figure(cells[0]):
                return
            yield row

    def totals(self) -> Iterator[int]:
        for i, name in enumerate(self.names):
            labelled = {*self._matching(name, _HINTS, _TOTAL_LABEL)}
            # "Average" is also a grade and "Total" a renovation, but then of more than one row.
            lone = {
                row
                for row in self.foot
                if (row in labelled or _STATISTIC_LABEL.fullmatch(folded(self.at(row)[i])))
                and self._is_lone(name, self.at(row)[i])
            }
            for row in labelled | lone:
                if self._is_label_and_sums(row, may_be_full=row in lone & labelled):
                    yield row

    def _is_lone(self, name: str, cell: Cell) -> bool:
        cells = as_coded(self.table.cells(name))
        return bool(cells.counts()[[value == cell for value in cells.values]].sum() == 1)

    def _is_label_and_sums(self, row: int, *, may_be_full: bool) -> bool:
        """Tells a total from a sale to Total Homes Ltd, which has a date or fills its columns."""
        texts = [cell for cell in self.at(row) if not _is_void(cell) and not _is_number(cell)]
        if len(texts) > 2 or any(map(is_figure, texts)):
            return False
        if may_be_full and len(texts) == 1 and re.fullmatch(f"(?:{_TOTALS}):?", folded(texts[0])):
            return True
        ends = [self.at(end) for end in {*range(min(_FOOT_ROWS, self.n_rows)), *self.foot}]
        return any(
            _is_void(cell) and 2 * sum(_is_void(end[i]) for end in ends) <= len(ends)
            for i, cell in enumerate(self.at(row))
        )

    def _matching(self, name: str, hints: tuple[str, ...], pattern: re.Pattern[str]) -> list[int]:
        """Rows whose cell holds a hint and fits the pattern. Most columns hold no hint at all."""
        content = self.table.contents[name]
        if not isinstance(content, Packed | Coded):
            return []
        texts = content.pieces if isinstance(content, Packed) else map(str, content.values)
        text = BREAK.join(texts)
        has_letters = text.encode(errors="ignore").translate(None, _NOT_LETTERS)
        if not has_letters or not any(map(text.casefold().__contains__, hints)):
            return []
        cells = as_coded(self.table.cells(name))
        is_match = [bool(pattern.fullmatch(str(cell).casefold().strip())) for cell in cells.values]
        return np.flatnonzero(np.array(is_match)[cells.codes]).tolist()


def _is_void(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.strip() in ("", "-", "–", "—")


def _is_number(cell: Cell) -> bool:
    return bool(parse_numeral(cell)) if isinstance(cell, str) else isinstance(cell, int | float)
