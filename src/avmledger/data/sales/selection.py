"""Which columns an audit stores, as what kind, and an account of each source column."""

from dataclasses import replace

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.data.limits import MAX_CATEGORIES, MAX_CELL_CHARACTERS, check_size
from avmledger.data.options import ReadOptions
from avmledger.data.parsing.kinds import likely_kind
from avmledger.data.sales import features
from avmledger.data.sales.columns import Columns, Typed
from avmledger.data.sales.relation import unrelated
from avmledger.data.sales.usable import RARE, Column, ColumnReading
from avmledger.errors import InputError
from avmledger.wording import counted

_SAMPLE_ROWS = 10_000
_UNRELATED = "many values, and no clear relation to the price"


class Selection:
    """`typed` holds the columns whose role fixes their kind. `rows` picks the usable ones."""

    def __init__(
        self,
        columns: Columns,
        options: ReadOptions,
        typed: dict[str, Typed],
        rows: Ints | slice,
        price: Floats,
        property_codes: Ints | None,
    ) -> None:
        self._columns, self._options = columns, options
        self._rows, self._codes = rows, property_codes
        self._named = {*typed, *options.keep, *options.asked_for}
        firsts = np.arange(len(price))
        if property_codes is not None:
            firsts = np.unique(property_codes, return_index=True)[1]
        self._sample = firsts[:: 1 + len(firsts) // _SAMPLE_ROWS]
        self._candidates: list[Column] = []
        self._doubtful: set[str] = set()
        self.stored: dict[str, Column] = {}
        readings = {name: self._consider(name, typed.get(name)) for name in columns.names}
        failed = self._doubtful and unrelated(self._candidates, self._doubtful, price, self._sample)
        for name in failed:
            readings[name] = replace(readings[name], use="kept")
            if name not in self._named:
                readings[name] = replace(readings[name], use="left out", note=_UNRELATED)
                del self.stored[name]
        self.readings = tuple(readings.values())
        chosen = (column.name for column in self._candidates if column.name not in failed)
        self.features = tuple(dict.fromkeys([*options.feature, *chosen]))

    def _consider(self, name: str, typed: Typed | None) -> ColumnReading:
        options, is_named = self._options, name in self._named
        objection = None if name in options.asked_for else self._role_against(name)
        if objection and not is_named:
            if name in options.id:
                return ColumnReading(name, "text", "id", "")
            return ColumnReading(name, "not read", "left out", objection)
        if (typed := typed or self._read(name)) is None:
            return ColumnReading(name, "date", "left out", "its day and month could be swapped")
        column = typed.column.at(self._rows)
        n_missing = len(column.values) - int(np.count_nonzero(column.is_known()))
        n_stray = 0 if typed.is_stray is None else int(np.count_nonzero(typed.is_stray[self._rows]))
        if name in options.asked_for and n_missing == len(column.values):
            raise InputError(f"The column '{name}' has no values, so it cannot be a --feature.")
        if not objection:
            column, objection = self._judge(column)
        if objection and not is_named:
            return ColumnReading(name, column.kind, "left out", objection, n_missing, n_stray)

        subject, note = f"The column '{name}'", typed.form
        check_size(subject, len(column.labels), MAX_CATEGORIES, "categories")
        longest = max(map(len, column.labels), default=0)
        check_size(subject, longest, MAX_CELL_CHARACTERS, "characters in a cell")
        self.stored[name] = column
        if column.kind == "category":
            note = counted(len(column.labels), "category", "categories")
            note += f", with the rare ones as {RARE}" * (RARE in column.labels)
        if name in self._columns.borrowed:
            note = ", ".join(filter(None, [note, "from the roll"]))
        use = "feature" if not objection else "id" if name in options.id else "kept"
        use = {options.date: "date", options.target: "price"}.get(name, use)
        return ColumnReading(name, column.kind, use, note, n_missing, n_stray)

    def _judge(self, column: Column) -> tuple[Column, str | None]:
        """The column as it may be stored, and the reason why it is no feature, if there is one."""
        name, hidden = column.name, column
        if name not in (*self._options.asked_for, *self._options.category):
            # A reference dataset is known to hold nothing personal.
            is_vetted = name == self._options.date or bool(self._columns.source.reference)
            if objection := features.why_not_a_feature(column, self._sample, is_vetted):
                return column, objection
            if column.kind == "category":
                is_common = features.common_labels(column, self._codes)
                if is_common[column.values[column.values >= 0]].mean() < 0.5:
                    return column, "most of its values are rare"
                if is_common.sum() > features.MOST_CATEGORIES:
                    return column, f"more than {features.MOST_CATEGORIES:,} categories"
                hidden = column if is_vetted else features.with_rare_hidden(column, is_common)
            is_meant = is_vetted or name in self._columns.formulas
            if not is_meant and features.needs_relation(column, self._sample):
                self._doubtful.add(name)
        self._candidates.append(hidden)
        return column if name in self._named else hidden, None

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
        return None if options.fits_model and not options.feature else "not named"

    def _read(self, name: str) -> Typed | None:
        columns = self._columns
        if name in self._options.category or name in columns.table.declared_categories:
            return columns.read_as(name, "category")
        try:
            typed = columns.infer(name)
        except InputError:
            # A second date is seldom what the user came for, so it does not hold up the audit.
            if name not in self._named and likely_kind(columns.cells(name)) == "date":
                return None
            raise
        return columns.read_as(name, "category") if features.is_code(typed.column) else typed
