"""Rows inside a table that are no property: second headings, totals and footnotes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import compress

import numpy as np

from avmledger.data.cells import BREAK, Cell, Cells, Coded, Packed, as_coded, cell_at, is_gap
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
    reasons = _Rows(table).non_sales()
    if not reasons:
        return table
    by_source_row = {int(table.source_rows[row]): reason for row, reason in reasons.items()}
    return replace(
        table,
        set_aside=table.set_aside | by_source_row,
        body=np.delete(np.arange(len(table.source_rows)), list(reasons)),
    )


class _Rows:
    """Looks at single rows of a table that is held by columns."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.n_rows = len(table.source_rows)
        self.cells = cache(table.cells)
        self.ends = {name: self._ends(content) for name, content in table.contents.items()}

    def non_sales(self) -> dict[int, str]:
        reasons = dict.fromkeys(self._notes(), NOTE_ROW)
        reasons |= dict.fromkeys(self._totals(), TOTAL_ROW)
        return reasons | dict.fromkeys(self._headings(), HEADING_ROW)

    def _ends(self, content: Cells | Packed) -> dict[int, Cell]:
        """The first and last few cells, which can be had without unpacking the column."""
        n = min(_FOOT_ROWS, self.n_rows)
        rows = [*range(n), *range(self.n_rows - n, self.n_rows)]
        if not isinstance(content, Packed):
            return {row: cell_at(content, row) for row in rows}
        cells = content.text.split(BREAK, n)[:n] + content.text.rsplit(BREAK, n)[-n:]
        return dict(zip(rows, cells, strict=True))

    def _row(self, row: int) -> list[Cell]:
        return [
            ends[row] if row in ends else cell_at(self.cells(name), row)
            for name, ends in self.ends.items()
        ]

    def _headings(self) -> Iterator[int]:
        """A row of units or translations under the header, and the header again further down."""
        is_quantity = list(map(_is_quantity, self._row(2))) if self.n_rows > 2 else []
        for row in (0, 1) if sum(is_quantity) > 1 else ():
            cells = self._row(row)
            n_words = sum(not is_gap(cell) for cell in compress(cells, is_quantity))
            if n_words < 2 or any(map(_is_quantity, cells)):
                break
            yield row
        names = [folded(name) for name in self.ends]
        for name, key in list(zip(self.ends, names, strict=True))[:2]:
            for row in self._rows_matching(name, (key,), re.compile(re.escape(key))):
                same = [a == folded(b) for a, b in zip(names, self._row(row), strict=True)]
                if 2 * sum(same) > len(same):
                    yield row

    def _notes(self) -> Iterator[int]:
        for row in range(self.n_rows - 1, max(0, self.n_rows - _FOOT_ROWS), -1):
            cells = filled(self._row(row))
            is_sentence = len(cells) == 1 and len(str(cells[0]).split()) > 1
            if len(self.table.names) != len(self.ends) or len(self.ends) < 3 or not is_sentence:
                return
            if _is_quantity(cells[0]):
                return
            yield row

    def _totals(self) -> Iterator[int]:
        foot = range(max(1, self.n_rows - _FOOT_ROWS), self.n_rows)
        for name, ends in self.ends.items():
            labelled = {*self._rows_matching(name, _HINTS, _TOTAL_LABEL)}
            # "Average" is also a grade and "Total" a renovation, but then of more than one row.
            lone = {
                row
                for row in foot
                if (row in labelled or _STATISTIC_LABEL.fullmatch(folded(ends[row])))
                and self._is_lone(name, ends[row])
            }
            for row in labelled | lone:
                if self._is_label_and_sums(row, may_be_full=row in lone & labelled):
                    yield row

    def _is_lone(self, name: str, cell: Cell) -> bool:
        cells = as_coded(self.cells(name))
        return bool(cells.counts()[[value == cell for value in cells.values]].sum() == 1)

    def _is_label_and_sums(self, row: int, *, may_be_full: bool) -> bool:
        """Tells a total from a sale to Total Homes Ltd, which has a date or fills its columns."""
        cells = self._row(row)
        texts = [cell for cell in filled(cells) if not _is_number(cell)]
        if len(texts) > 2 or any(map(is_figure, texts)):
            return False
        if may_be_full and len(texts) == 1 and re.fullmatch(f"(?:{_TOTALS}):?", folded(texts[0])):
            return True
        return any(
            _is_void(cell) and 2 * sum(map(_is_void, ends.values())) <= len(ends)
            for cell, ends in zip(cells, self.ends.values(), strict=True)
        )

    def _rows_matching(
        self, name: str, hints: tuple[str, ...], pattern: re.Pattern[str]
    ) -> list[int]:
        """Rows whose cell holds a hint and fits the pattern. Most columns hold no hint at all."""
        content = self.table.contents[name]
        if isinstance(content, Packed):
            text = content.text
        elif isinstance(content, Coded):
            text = BREAK.join(value for value in content.values if isinstance(value, str))
        else:
            return []
        if not text.encode(errors="ignore").translate(None, _NOT_LETTERS):
            return []
        text = text.casefold()
        cells = self.cells(name) if any(hint in text for hint in hints) else None
        if not isinstance(cells, Coded):
            return []
        is_match = [
            any(hint in value for hint in hints) and bool(pattern.fullmatch(value.strip()))
            for value in (str(cell).casefold() for cell in cells.values)
        ]
        rows: list[int] = np.flatnonzero(np.array(is_match)[cells.codes]).tolist()
        return rows


def _is_void(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.strip() in ("", "-", "–", "—")


def _is_number(cell: Cell) -> bool:
    if isinstance(cell, str):
        return parse_numeral(cell) is not None or _is_void(cell)
    return isinstance(cell, int | float)


def _is_quantity(cell: Cell) -> bool:
    return is_figure(cell) or parse_numeral(str(cell)) is not None
