"""Pandas frames."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd

from avmledger.data.cells import LARGEST_EXACT, Cells, Coded, as_cell
from avmledger.data.formats.table import Table, unique_names
from avmledger.data.limits import check_shape
from avmledger.errors import InputError

_TITLE = "the frame"


def read_frame(frame: object) -> tuple[Table, str]:
    """The frame's table, and a SHA-256 of its names and cells."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Sales must be a path or a pandas DataFrame, not {type(frame).__name__}.")
    check_shape(_TITLE, *frame.shape)
    columns = [
        (name, pd.Series(frame.index.get_level_values(level)))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ] + list(frame.items())
    names = unique_names(
        " ".join(map(str, name)) if isinstance(name, tuple) else name for name, _ in columns
    )
    series = dict(zip(names, (column for _, column in columns), strict=True))
    cells = {name: _as_cells(column) for name, column in series.items()}
    declared = frozenset(name for name in names if series[name].dtype.name == "category")
    rows = np.arange(1, len(frame) + 1)
    return Table(_TITLE, names, cells, rows, declared_categories=declared), _digest(cells)


def _as_cells(column: pd.Series[Any]) -> Cells:
    kind = column.dtype.kind
    if kind == "M":
        return pd.DatetimeIndex(column).tz_localize(None).to_numpy().astype("datetime64[D]")
    if kind == "i" and not column.hasnans:
        return column.to_numpy(np.int64, copy=True)
    if kind in "iuf":
        numbers = column.to_numpy(np.float64, na_value=np.nan, copy=True)
        if kind == "f" or not (np.abs(numbers) >= LARGEST_EXACT).any():
            return numbers
    try:
        codes, distinct = pd.factorize(column)
    except TypeError, NotImplementedError:  # Lists and dictionaries, Python's or Arrow's.
        codes, distinct = pd.factorize(column.astype(object).map(str, na_action="ignore"))
    values = [as_cell(value) for value in distinct]
    if (codes < 0).any():
        return Coded([*values, ""], np.where(codes < 0, len(values), codes))
    return Coded(values, codes)


def _digest(columns: dict[str, Cells]) -> str:
    digest = hashlib.sha256()
    for name, cells in columns.items():
        values, array = (cells.values, cells.codes) if isinstance(cells, Coded) else ((), cells)
        if array.dtype.kind == "f":
            array = np.where(np.isnan(array), np.nan, array)  # NaN has many bit patterns.
        described = [name, array.dtype.kind, len(array), values]
        digest.update(json.dumps(described, default=str).encode())
        digest.update(array.astype("<f8" if array.dtype.kind == "f" else "<i8").tobytes())
    return digest.hexdigest()
