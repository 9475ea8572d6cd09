"""A column's cells before they have a meaning, in the forms that containers give them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, count
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avmledger.arrays import Flags, Ints

Cell = str | int | float | date  # An empty cell is "".

BREAK = "\0"
LARGEST_EXACT = 2**53
ROWS_IN_PIECE = 500  # Few enough to stay in the cache, and not to wake the garbage collector.
SHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]{3,}[!?])")  # Such as #REF!
_GAPS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n", "none"}
    | {"-", "--", "–", "—", ".", "?"}
)


@dataclass(frozen=True)
class Coded:
    """Cells as positions in a list, so that a value that repeats is usually parsed once."""

    values: Sequence[Cell]  # Each one occurs.
    codes: Ints

    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.values))

    def distinct(self) -> Coded:
        values, positions = factorize(self.values)
        return Coded(values, positions[self.codes])


@dataclass(frozen=True)
class Packed:
    """Text cells joined by BREAK, in pieces: a tenth of the memory of separate strings."""

    pieces: list[str]

    def unpack(self) -> Coded:
        cells = chain.from_iterable(piece.split(BREAK) for piece in self.pieces)
        probe = BREAK.join(sample(self.pieces, 8)).split(BREAK)
        # Looking for repeats among measurements that have none costs more than parsing them.
        if len(probe) >= 4_000 and len(set(probe)) > 0.98 * len(probe):
            values = list(cells)
            return Coded(values, np.arange(len(values)))
        return Coded(*factorize(cells))


# An array holds what the container itself typed: int64, float64 or datetime64[D].
Cells = Coded | NDArray[Any]


@dataclass(frozen=True)
class Parsed:
    """Cells read as numbers or dates."""

    values: NDArray[Any]  # NaN or NaT where a cell is empty or stray.
    is_stray: Flags  # The cell holds something, but not a number or date.
    form: str = ""
    unit: str = ""


def factorize[Key: Hashable](items: Iterable[Key]) -> tuple[list[Key], Ints]:
    """The distinct items by first appearance, and each item's position among them."""
    positions: dict[Key, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(positions.__getitem__, items), np.int32)
    return list(positions), codes


def sample[Key: Hashable](items: Sequence[Key], size: int = 400) -> Sequence[Key]:
    """Items spread evenly from first to last."""
    return items[:: max(1, len(items) // size)]


def as_cell(value: object) -> Cell:
    """A workbook's, frame's or query's value as one of the few types that a cell has."""
    if isinstance(value, str):
        return value.replace(BREAK, "")
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | Integral):
        return int(value)
    if isinstance(value, float | Real | Decimal):
        return float(value) if value == value else ""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    return "" if value is None else str(value)


def as_coded(cells: Cells) -> Coded:
    if isinstance(cells, Coded):
        return cells
    distinct, codes = np.unique(cells, return_inverse=True)
    return Coded([as_cell(value) for value in distinct.tolist()], codes)


def take(cells: Cells, rows: Ints) -> Cells:
    if not isinstance(cells, Coded):
        return cells[rows]
    used, codes = compact(cells.codes[rows], len(cells.values))
    return Coded([cells.values[position] for position in used.tolist()], codes)


def take_or_blank(cells: Cells, rows: Ints) -> Cells:
    """A row of -1 is blank."""
    coded = as_coded(cells)
    codes = np.concatenate([coded.codes, [len(coded.values)]])
    return take(Coded([*coded.values, ""], codes), rows)


def compact(codes: Ints, n_values: int) -> tuple[Ints, Ints]:
    """The positions still in use, and the codes renumbered to them. A code of -1 stays."""
    is_used = np.zeros(n_values + 1, dtype=bool)
    is_used[codes] = True
    renumbered = np.cumsum(is_used, dtype=np.int32) - 1
    renumbered[-1] = -1
    return np.flatnonzero(is_used[:-1]), renumbered[codes]


def cell_at(cells: Cells | Packed, row: int) -> Cell:
    if isinstance(cells, Packed):
        return cells.pieces[row // ROWS_IN_PIECE].split(BREAK)[row % ROWS_IN_PIECE]
    if isinstance(cells, Coded):
        return cells.values[int(cells.codes[row])]
    return as_cell(cells[row : row + 1].tolist()[0])


def is_gap(cell: Cell) -> bool:
    """Whether a cell says that there is no number, date or id. Categories take it as a label."""
    return isinstance(cell, str) and cell.strip().casefold() in _GAPS


def shown(cell: Cell) -> str:
    """A cell as a message quotes it: on one line, and short."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(cell).strip()[:41])
    return f"'{text[:40]}{'…' if len(text) > 40 else ''}'"


class UnclearCell(Exception):
    """A cell that cannot be read without a guess. The caller adds the column and the line."""

    def __init__(self, cells: Coded, position: int, problem: str) -> None:
        super().__init__(problem)
        self.row = int(np.argmax(cells.codes == position))
        self.problem = problem
