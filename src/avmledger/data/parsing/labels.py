"""Categories and ids as text that is spelled the same whatever the container."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from avmledger.arrays import Ints, Texts
from avmledger.data.cells import (
    BREAK,
    LARGEST_EXACT,
    SHEET_ERROR,
    Cell,
    Cells,
    Coded,
    UnclearCell,
    as_coded,
    factorize,
    is_gap,
)

_WHOLE_WITH_POINT = re.compile(r"-?\d+\.0")
_ROUNDED_ID = re.compile(r"\d(\.\d+)?[eE]\+\d+")
# Each has a digit, so it is no gap or boolean, and none has a point, plus sign, quote or space.
_PLAIN_ID = r"[A-Za-z_/-]*+[0-9][\w/-]*+"
_PLAIN_IDS = re.compile(f"{_PLAIN_ID}(?:{BREAK}{_PLAIN_ID})*+", re.ASCII)
_BOOLEANS = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}


def spell(cell: Cell) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < LARGEST_EXACT:
        return str(int(cell))
    text = str(cell).strip()
    if text.endswith(".0") and _WHOLE_WITH_POINT.fullmatch(text):
        return text[:-2]
    if text.startswith('="') and text.endswith('"'):  # How exports shield zeros from Excel.
        return text[2:-1]
    if text.isascii():
        return _BOOLEANS.get(text, text)
    storable = text.encode(errors="replace").decode()
    return unicodedata.normalize("NFC", storable).strip("\ufeff\u200b ")


def read_labels(cells: Cells) -> tuple[tuple[str, ...], Ints]:
    """Sorted labels, and each cell's position among them, or -1 if empty or an error."""
    coded = as_coded(cells)
    spelled = [spell(value) for value in coded.values]
    labels = sorted(label for label in set(spelled) if label and not SHEET_ERROR.fullmatch(label))
    positions = {label: position for position, label in enumerate(labels)}
    codes = np.array([positions.get(label, -1) for label in spelled], np.int32)
    return tuple(labels), codes[coded.codes]


def label_key(label: str) -> str:
    """Spreadsheets drop the leading zeros of postcodes and tracts, often in one file only."""
    return label.lstrip("0") if label.isdecimal() else label.casefold()


def join_ids(parts: Sequence[tuple[Texts, Ints]]) -> tuple[Texts, Ints]:
    """Several id columns as one, like `12|7`. A bar within a part is escaped."""
    if len(parts) == 1:
        return parts[0]
    escaped = [
        [(text or "").replace("\\", "\\\\").replace("|", "\\|") for text in texts]
        for texts, _ in parts
    ]
    joined = ["|".join(row) if any(row) else "" for row in zip(*escaped, strict=True)]
    return read_id_part(Coded(joined, np.arange(len(joined))))


def read_id_part(cells: Cells) -> tuple[Texts, Ints]:
    """Each row's id, or None, and a number that is equal for equal ids and -1 for no id."""
    if not isinstance(cells, Coded) and cells.dtype.kind == "i" and cells.min() >= 0:
        return np.fromiter(map(repr, cells.tolist()), object, len(cells)), cells
    coded = as_coded(cells)
    spelled: Sequence[Any] = coded.values
    # Most ids need no spelling, which one pass over the lot can tell.
    if set(map(type, spelled)) != {str} or not _PLAIN_IDS.fullmatch(BREAK.join(spelled)):
        spelled = [_spell_id(coded, position) for position in range(len(spelled))]
    if len(set(spelled) - {None}) == len(spelled):
        return np.array(spelled, dtype=object)[coded.codes], coded.codes
    _, numbers = factorize([None, *spelled])
    return np.array(spelled, dtype=object)[coded.codes], (numbers[1:] - 1)[coded.codes]


def _spell_id(cells: Coded, position: int) -> str | None:
    cell = cells.values[position]
    text = spell(cell)
    if _ROUNDED_ID.fullmatch(text) or (isinstance(cell, float) and abs(cell) >= LARGEST_EXACT):
        problem = "is an id that has been rounded like a number; export the ids again as text."
        raise UnclearCell(cells, position, problem)
    return None if is_gap(text) or SHEET_ERROR.fullmatch(text) else text
