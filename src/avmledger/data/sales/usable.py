"""A file once it has been read: typed columns, usable rows and an account of the rest."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from avmledger.arrays import NO_DATE, Dates, Flags, Floats, Ints, Texts
from avmledger.data.cells import compact
from avmledger.data.options import ReadOptions

Kind = Literal["number", "category", "date"]
RARE = "(rare)"  # Stored in place of a label that few properties have.


@dataclass(frozen=True)
class Column:
    """One typed column, with a value for each usable row."""

    name: str
    kind: Kind
    # number: finite float64, or NaN if missing. date: datetime64[D], or NaT.
    # category: int32 positions in `labels`, or -1.
    values: NDArray[Any]
    labels: tuple[str, ...] = ()  # Sorted, and each one occurs.
    is_joined: bool = False

    def is_known(self, rows: Ints | slice = slice(None)) -> Flags:
        return self.values[rows] >= 0 if self.kind == "category" else ~np.isnan(self.values[rows])

    def at(self, rows: Ints | slice) -> Column:
        if self.kind != "category" or isinstance(rows, slice):
            return replace(self, values=self.values[rows])
        used, codes = compact(self.values[rows], len(self.labels))
        return replace(self, values=codes, labels=tuple(self.labels[i] for i in used.tolist()))

    def beside(self, rows: Ints) -> Column:
        """Its values for the rows of another file. A row of -1 has no match, and is missing."""
        return self.padded().at(rows)

    def padded(self) -> Column:
        """With a missing value at its end, which is the one that row -1 gets."""
        missing = {"category": -1, "number": np.nan, "date": NO_DATE}[self.kind]
        return replace(self, values=np.append(self.values, np.array(missing, self.values.dtype)))


@dataclass(frozen=True)
class ColumnReading:
    """How one source column was understood. Holds no cell of a column that is left out."""

    name: str
    kind: str
    use: str  # price, id, date, feature, kept or left out
    note: str  # The form that was read, or why the column was left out.
    n_missing: int = 0
    n_stray: int = 0


@dataclass(frozen=True, kw_only=True)
class Sales:
    """The usable rows of a file, in file order."""

    name: str
    sha256: str
    # The options as given, with each name spelled as in `columns` and a reference dataset's
    # defaults filled in.
    options: ReadOptions
    source_rows: Ints  # The line or sheet row that a person would see, from 1.
    price: Floats  # Positive and finite. All NaN for properties that have no price yet.
    property_ids: Texts | None
    # 0, 1, 2… by first appearance. None unless some property appears more than once.
    property_codes: Ints | None
    sold_on: Dates | None  # NaT where a row has no readable date.
    columns: dict[str, Column]  # Features, named columns, price and date. Not the id.
    features: tuple[str, ...]
    excluded_rows: Ints
    exclusion_reasons: Texts
    readings: tuple[ColumnReading, ...]
    n_lookalikes: int  # Kept rows that repeat an earlier row, where nothing could tell for sure.
    default_groups: tuple[str, ...] = ()  # A reference dataset's, written as for --group.
    credit: str | None = None
    remarks: dict[str, int] = field(default_factory=dict)  # title_rows and hidden_rows, if any.
    join_keys: dict[str, str] = field(default_factory=dict)  # What each joined column came by.
    # For supplied figures: the parcels of multi-parcel deeds, which are among the excluded rows.
    deed_lots: Sales | None = None
    roll: Roll | None = None
    points: Floats | None = None  # For a roll, where each property lies. They are never stored.

    def __len__(self) -> int:
        return len(self.source_rows)


@dataclass(frozen=True)
class Roll:
    """An assessment roll's parcels, sold or not."""

    parcels: Sales
    of_sales: Ints  # Each sale's position among the parcels, or -1.
    # Conditions on columns that both files have, which may be about the sale or the parcel.
    unapplied: list[str]
