"""Which columns an audit stores, as what kind, and an account of each source column."""

from dataclasses import replace

import numpy as np

from avmledger.arrays import Ints
from avmledger.data.cells import compact
from avmledger.data.limits import MAX_CATEGORIES, MAX_CELL_CHARACTERS, check_size
from avmledger.data.options import ReadOptions
from avmledger.data.parsing.kinds import likely_kind
from avmledger.data.sales.columns import Columns, Typed
from avmledger.data.sales.features import is_code, is_id, why_not_a_feature
from avmledger.data.sales.usable import Column, ColumnReading
from avmledger.errors import InputError
from avmledger.wording import counted

NOT_READ = "not read"


class Selection:
    """`typed` holds the columns whose role fixes their kind. `rows` is None if all are usable."""

    def __init__(
        self, columns: Columns, options: ReadOptions, typed: dict[str, Typed], rows: Ints | None
    ) -> None:
        self._columns, self._options, self._typed, self._rows = columns, options, typed, rows
        self._is_automatic = options.fits_model and not options.feature
        self.stored: dict[str, Column] = {}
        self._features: list[str] = []
        self.readings = tuple(self._consider(name) for name in columns.names)
        self.features = tuple(options.feature or self._features)

    def _consider(self, name: str) -> ColumnReading:
        options = self._options
        is_named = name in self._typed or name in (*options.keep, *options.feature)
        objection = self._role_against(name)
        if objection and not is_named:
            if name in options.id:
                return ColumnReading(name, "text", "id", "")
            return ColumnReading(name, NOT_READ, "left out", objection)

        typed = self._typed.get(name) or self._read(name, is_named)
        if typed is None:
            return ColumnReading(name, "date", "left out", "its day and month could be swapped")
        column = _usable_part(typed.column, self._rows)
        if not objection and name not in options.category:
            objection = why_not_a_feature(column)
        is_feature = name in options.feature or not objection
        n_missing, n_stray = self._count_gaps(column, typed)
        if name in options.feature and n_missing == len(column.values):
            raise InputError(f"The column '{name}' has no values, so it cannot be a --feature.")
        if is_feature:
            self._features.append(name)
        if is_named or is_feature:
            self._store(column)
            use, note = self._use(name, is_feature), typed.form
            if column.kind == "category":
                note = counted(len(column.labels), "category", "categories")
        else:
            use, note = "left out", objection or ""
        return ColumnReading(name, column.kind, use, note, n_missing, n_stray)

    def _role_against(self, name: str) -> str | None:
        """Why the options alone keep a column from being chosen as a feature."""
        options = self._options
        if name in (options.target, *options.id, *options.numbers, *options.dates):
            return "it has another role"
        if name in options.sale_key:
            return "the sale key"
        if name in options.ignore:
            return "ignored"
        if name in self._columns.joined:
            return "joined, and not named as a group"
        return None if self._is_automatic else "not named"

    def _read(self, name: str, is_named: bool) -> Typed | None:
        columns = self._columns
        if name in self._options.category or name in columns.table.declared_categories:
            return columns.read_as(name, "category")
        try:
            typed = columns.infer(name)
        except InputError:
            # A second date is seldom what the user came for, so it does not hold up the audit.
            if not is_named and likely_kind(columns.cells(name)) == "date":
                return None
            raise
        is_category = is_code(typed.column) and (is_named or not is_id(typed.column))
        return columns.read_as(name, "category") if is_category else typed

    def _store(self, column: Column) -> None:
        subject = f"The column '{column.name}'"
        check_size(subject, len(column.labels), MAX_CATEGORIES, "categories")
        longest = max(map(len, column.labels), default=0)
        check_size(subject, longest, MAX_CELL_CHARACTERS, "characters in a cell")
        self.stored[column.name] = column

    def _use(self, name: str, is_feature: bool) -> str:
        if name == self._options.target:
            return "price"
        if name == self._options.date:
            return "date"
        return "feature" if is_feature else "id" if name in self._options.id else "kept"

    def _count_gaps(self, column: Column, typed: Typed) -> tuple[int, int]:
        """The usable rows with no value, and how many of those held something unreadable."""
        is_missing = column.values < 0 if column.kind == "category" else np.isnan(column.values)
        rows = slice(None) if self._rows is None else self._rows
        n_stray = 0 if typed.is_stray is None else np.count_nonzero(typed.is_stray[rows])
        return int(np.count_nonzero(is_missing)), int(n_stray)


def _usable_part(column: Column, rows: Ints | None) -> Column:
    if rows is None:
        return column
    if column.kind != "category":
        return replace(column, values=column.values[rows])
    used, codes = compact(column.values[rows], len(column.labels))
    return replace(column, values=codes, labels=tuple(column.labels[i] for i in used.tolist()))
