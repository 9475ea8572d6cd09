"""A quick way to cut up delimited text in which every line is one whole row.

It gives the cells that the csv module would, or gives up. Lines and cells are found by NumPy, and
short cells are told apart as 64-bit numbers, so Python sees each distinct one only once.
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from avmledger.arrays import Ints
from avmledger.data.cells import BREAK, Cells, Coded, Packed, factorize
from avmledger.data.limits import MAX_CELL_CHARACTERS, MAX_CELLS, MAX_ROWS

_NEWLINE = ord("\n")
_WORD = 8
_MASKS = np.array([2 ** (8 * length) - 1 for length in range(_WORD + 1)], np.uint64)
_ROWS_AT_A_TIME = 32_768
_BYTES_AT_A_TIME = 2**20
_SIMPLE = r'(?:"[^"\0]*+"|[^"\0]*+)'
_ALL_SIMPLE = re.compile(f"{_SIMPLE}(?:\0{_SIMPLE})*+")
_LEADING_SPACES = re.compile("(?:^|(?<=\0)) +")


def split_regular(
    data: bytes, first_line: int, separator: str, n_columns: int
) -> tuple[list[Cells | Packed], int] | None:
    """The columns of the lines from `first_line` on, counting from 1, and the number of rows."""
    data = data.replace(b"\r\n", b"\n")
    if b"\r" in data or n_columns < 2:
        return None
    body = b"".join((data.split(b"\n", first_line - 1)[-1].rstrip(b"\n"), b"\n", bytes(_WORD)))
    n_rows = body.count(b"\n")
    is_in_limits = n_rows <= MAX_ROWS and n_rows * n_columns <= MAX_CELLS
    if not is_in_limits or body.count(separator.encode()) != n_rows * (n_columns - 1):
        return None
    text = np.frombuffer(body, np.uint8)
    ends = _cell_ends(text, ord(separator)).reshape(n_rows, n_columns)
    if (text[ends[:, -1]] != _NEWLINE).any():
        return None
    line_starts = np.concatenate([[0], ends[:-1, -1] + 1])
    # An empty row starts with an empty cell, so only those lines need a look.
    for row in np.flatnonzero(np.isin(text[line_starts], list(f'{separator} "'.encode()))).tolist():
        if not body[line_starts[row] : ends[row, -1]].strip(f'{separator} "'.encode()):
            return None

    def column(i: int) -> Cells | Packed | None:
        starts = ends[:, i - 1] + 1 if i else line_starts
        return _column(text, starts, ends[:, i] - starts)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        columns = [found for found in pool.map(column, range(n_columns)) if found is not None]
    return (columns, n_rows) if len(columns) == n_columns else None


def _cell_ends(text: np.ndarray, separator: int) -> Ints:
    ends = []
    for start in range(0, len(text), _BYTES_AT_A_TIME):
        block = text[start : start + _BYTES_AT_A_TIME]
        found = np.flatnonzero((block == separator) | (block == _NEWLINE)) + start
        ends.append(found.astype(np.min_scalar_type(-2 * len(text))))
    return np.concatenate(ends)


def _column(text: np.ndarray, starts: Ints, lengths: Ints) -> Cells | Packed | None:
    if lengths.max() > MAX_CELL_CHARACTERS:
        return None
    if lengths.max() > _WORD:
        cells = _unquoted(_packed(text, starts, lengths))
        return None if cells is None else Packed(cells)
    words = np.ndarray(len(text) - _WORD + 1, "<u8", text, strides=(1,))
    first_rows, codes = _distinct(words[starts] & _MASKS[lengths])
    cells = _unquoted(_packed(text, starts[first_rows], lengths[first_rows]))
    if cells is None:
        return None
    values, merged = factorize(cells.split(BREAK))  # "5" and 5 are one value.
    return Coded(values, merged[codes])


def _distinct(keys: np.ndarray) -> tuple[Ints, Ints]:
    """The row where each distinct key first appears, in order, and each key's place among them."""
    distinct, codes = np.unique(keys, return_inverse=True)
    first_rows = np.full(len(distinct), len(keys))
    np.minimum.at(first_rows, codes, np.arange(len(keys)))
    order = np.argsort(first_rows)
    return first_rows[order], np.argsort(order)[codes]


def _packed(text: np.ndarray, starts: Ints, lengths: Ints) -> str:
    pieces = []
    for first in range(0, len(starts), _ROWS_AT_A_TIME):
        rows = slice(first, first + _ROWS_AT_A_TIME)
        sizes = lengths[rows].astype(np.int64) + 1  # With the byte that ends the cell.
        ends = np.cumsum(sizes)
        piece = text[np.repeat(starts[rows] - (ends - sizes), sizes) + np.arange(ends[-1])]
        piece[ends - 1] = ord(BREAK)
        pieces.append(piece.tobytes())
    return b"".join(pieces)[:-1].decode()


def _unquoted(cells: str) -> str | None:
    """None if any quote does more than enclose a whole cell."""
    if cells.startswith(" ") or f"{BREAK} " in cells:
        cells = _LEADING_SPACES.sub("", cells)
    if '"' not in cells:
        return cells
    return cells.replace('"', "") if _ALL_SIMPLE.fullmatch(cells) else None
