"""Every column that a user can name, from the file, a join or --derive, typed on demand."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from avmledger.arrays import Flags, Ints, Texts
from avmledger.data.cells import (
    BREAK,
    Cells,
    Coded,
    Packed,
    Parsed,
    UnclearCell,
    cell_at,
    shown,
    take_or_blank,
)
from avmledger.data.formats.sources import Source
from avmledger.data.formats.table import folded, is_mentioned, spellings, unique_names
from avmledger.data.options import ReadOptions
from avmledger.data.parsing.dates import DECIMAL_YEARS, WHOLE_YEARS, read_dates
from avmledger.data.parsing.kinds import LONG_CODE, can_serve, fits, likely_kind
from avmledger.data.parsing.labels import join_ids, read_id_part, read_labels
from avmledger.data.parsing.numbers import MarkHints, marks_proved, read_numbers, read_plain
from avmledger.data.sales.usable import Column, Kind
from avmledger.errors import InputError
from avmledger.wording import counted, listed, nearest
lazy from avmledger.data.sales.expressions import evaluate


@dataclass(frozen=True)
class Typed:
    """A column over all data rows, and how it was read."""

    column: Column
    is_stray: Flags | None = None
    form: str = ""


class Columns:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options = source, options
        self.table = table = source.table
        self.source_rows = table.body_rows
        self.names = list(table.names)
        self.joined: dict[str, str] = {}  # Each with the column that it was matched on.
        self.formulas: dict[str, str] = {}
        # Columns of another file, with each row's match in it or -1.
        self.borrowed: dict[str, tuple[Columns, Ints]] = {}
        self._added: dict[str, Cells] = {}
        self._typed: dict[str, Typed] = {}
        self._hints = MarkHints(options.decimal, table.is_comma_separated, cache(self._marks))

    def find(self, name: str, option: str) -> str:
        """The column that `name` means, as it is spelled here."""
        for known in self.names:
            if folded(name) in spellings(known):
                return known
        twins = [known for known in self.names if folded(known)[:-2] == folded(name)]
        if len(twins) > 1 and twins[0].endswith("_1"):
            raise InputError(
                f"More than one column of {self.table.title} is called '{name}'; "
                f"from left to right they are {listed(twins)}."
            )
        purpose = f" for {option}" if option else ""
        raise InputError(
            f"There is no column '{name}'{purpose} in {self.table.title}; "
            f"{nearest(name, self.names)}"
        )

    def add_joined(self, heading: str, cells: Cells, key: str) -> None:
        [name] = unique_names([heading], taken=self.names)
        self.names.append(name)
        self.joined[name] = key
        self._added[name] = cells

    def borrow(self, other: Columns, names: Sequence[str], rows: Ints) -> None:
        """Add those of another file's columns that this one lacks, or is told to --ignore."""
        ignored = {folded(name) for name in self.options.ignore}
        own = {folded(name): name for name in self.names}
        end = len(self.table.names)  # Before the derived columns, which may be made of them.
        self.names[end:end] = [name for name in names if folded(name) not in own]
        for name in names:
            if folded(name) not in own or folded(name) in ignored:
                self.borrowed[own.get(folded(name), name)] = (other, rows)

    def add_derived(self, definition: str) -> None:
        heading, _, sql = definition.partition("=")
        if not heading.strip() or not sql.strip():
            raise InputError(f"--derive takes NAME=SQL, as in age=2024-built, not '{definition}'.")
        [name] = unique_names([heading.strip().strip('"')])
        if folded(name) in map(folded, self.names):
            raise InputError(f"--derive cannot make '{name}': there is a column of that name.")
        if keys := [key for joined, key in self.joined.items() if is_mentioned(joined, sql)]:
            self.joined[name] = keys[0]
        self.names.append(name)
        self.formulas[name] = sql

    def cells(self, name: str) -> Cells:
        if name in self.borrowed:
            other, rows = self.borrowed[name]
            return take_or_blank(other.cells(other.find(name, "")), rows)
        if name in self.formulas and name not in self._added:
            earlier = self.names[: self.names.index(name)]
            sql = self.formulas[name]
            self._added[name], _ = self._evaluate(sql, f"--derive {name}={sql}", earlier)
        return self._added[name] if name in self._added else self.table.cells(name)

    def holds(self, condition: str) -> Flags:
        """Where a --where condition is true."""
        option = f'--where "{condition}"'
        cells, sql_type = self._evaluate(condition, option, self.names)
        if sql_type != "BOOLEAN" or not isinstance(cells, Coded):
            raise InputError(f"{option} must be true or false for each row, not {sql_type}.")
        return np.array([value == "true" for value in cells.values]).take(cells.codes)

    def ids(self, names: Sequence[str]) -> tuple[Texts, Ints]:
        return join_ids([self._read(name, self.cells(name), read_id_part) for name in names])

    def read_as(self, name: str, kind: Kind, *, is_amount: bool = False) -> Typed:
        """The column as the kind that its role requires. SQL then sees it that way too."""
        if name in self.borrowed:
            return self._lent(
                name, lambda other, own: other.read_as(own, kind, is_amount=is_amount)
            )
        cells = self._to_parse(name) if kind == "number" else self.cells(name)
        if kind == "category":
            return self._as_category(name, cells)
        parsed = self._parse(name, cells, kind, is_amount)
        if not can_serve(cells, parsed):
            cell = self._locate(name, cells, int(np.argmax(parsed.is_stray)))
            advice = "; give its form with --date-format, as in %d/%m/%Y" if kind == "date" else ""
            n_others = np.count_nonzero(parsed.is_stray) - 1
            others = f", like {counted(int(n_others), 'other cell')}" if n_others else ""
            raise InputError(f"{cell} is not a {kind}{others}{advice}.")
        self._typed[name] = self._as_typed(name, kind, parsed)
        return self._typed[name]

    def read_sale_date(self, name: str) -> tuple[Typed, Typed]:
        """The dates, and the column to store, which stays a number if it counts years."""
        dates = self.read_as(name, "date")
        if dates.form not in (DECIMAL_YEARS, WHOLE_YEARS):
            return dates, dates
        years = self._parse(name, self.cells(name), "number", is_amount=False).values
        years = np.where(np.isnat(dates.column.values), np.nan, years)
        column = replace(dates.column, kind="number", values=years)
        self._typed[name] = replace(dates, column=column)
        return dates, self._typed[name]

    def infer(self, name: str) -> Typed:
        """The column as the kind that its cells show."""
        if name in self.borrowed:
            return self._lent(name, Columns.infer)
        if name not in self._typed:
            cells = self._to_parse(name)
            kind = likely_kind(cells)
            parsed = None if kind == "category" else self._parse(name, cells, kind, is_amount=False)
            if parsed and fits(cells, parsed):
                self._typed[name] = self._as_typed(name, kind, parsed)
            else:
                self._typed[name] = self._as_category(name, cells)
        return self._typed[name]

    def _lent(self, name: str, read: Callable[[Columns, str], Typed]) -> Typed:
        """Typed on the whole of its own file, so that it reads the same there and here."""
        other, rows = self.borrowed[name]
        typed = read(other, other.find(name, ""))
        is_stray = None if typed.is_stray is None else np.append(typed.is_stray, False)[rows]
        return Typed(replace(typed.column.beside(rows), name=name), is_stray, typed.form)

    def _to_parse(self, name: str) -> Cells:
        """Text that is all plain numbers is read without making a string of each cell."""
        content = self.table.contents.get(name)
        pieces = content.pieces if isinstance(content, Packed) and self.table.body is None else []
        if pieces and not LONG_CODE.search(BREAK.join(["", *pieces[:: 1 + len(pieces) // 4], ""])):
            numbers = read_plain(BREAK.join(pieces), (c for p in pieces for c in p.split(BREAK)))
            if numbers is not None and not np.isnan(numbers).all():
                return numbers
        return self.cells(name)

    def _parse(self, name: str, cells: Cells, kind: Kind, is_amount: bool) -> Parsed:
        if kind == "date":
            form, from_1904 = self.options.date_format, self.table.counts_from_1904
            return self._read(name, cells, lambda cells: read_dates(cells, form, from_1904))
        read = partial(read_numbers, hints=self._hints, is_amount=is_amount)
        return self._read(name, cells, read)

    def _as_typed(self, name: str, kind: Kind, parsed: Parsed) -> Typed:
        column = Column(name, kind, parsed.values, is_joined=name in self.joined)
        return Typed(column, parsed.is_stray if parsed.is_stray.any() else None, parsed.form)

    def _as_category(self, name: str, cells: Cells) -> Typed:
        labels, codes = read_labels(cells)
        return Typed(Column(name, "category", codes, labels, is_joined=name in self.joined))

    def _evaluate(self, sql: str, option: str, visible: list[str]) -> tuple[Cells, str]:
        inputs = [self._as_seen(name, sql) for name in visible if is_mentioned(name, sql)]
        return evaluate(sql, option, inputs, len(self.source_rows), visible)

    def _as_seen(self, name: str, sql: str) -> Column:
        """Where reading would lose some cells, a column that is taken for text stays text."""
        typed = self.infer(name)
        with_text = rf"(?<!\w){re.escape(folded(name))}\"? ?(=|<>|!=|(not )?(in|i?like)\b)[ (]*'"
        is_told = folded(name) in map(folded, self.options.category)
        is_text = is_told or re.search(with_text, folded(sql))
        if is_text and typed.is_stray is not None and typed.column.kind == "number":
            return self._as_category(name, self.cells(name)).column
        return typed.column

    def _marks(self) -> set[str]:
        firsts = [
            c.pieces[0].split(BREAK) if isinstance(c, Packed) else getattr(c, "values", ())
            for c in self.table.contents.values()
        ]
        return marks_proved(cell for cells in firsts for cell in cells[:200])

    def _read[Read](self, name: str, cells: Cells, read: Callable[[Cells], Read]) -> Read:
        try:
            return read(cells)
        except UnclearCell as unclear:
            where = self._locate(name, cells, unclear.row)
            raise InputError(f"{where} {unclear.problem}") from None

    def _locate(self, name: str, cells: Cells, row: int) -> str:
        place = f"{self.table.row_word} {self.source_rows[row]}"
        return f"In the column '{name}', {shown(cell_at(cells, row))} on {place}"
