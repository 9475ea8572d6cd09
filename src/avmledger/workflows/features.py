"""Typed columns, arranged as the arrays that models take."""

from collections.abc import Sequence

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.data.sales.usable import Column, Sales

DAYS_IN_YEAR = 365.25
_ROWS_IN_CACHE = 8192


def properties_of(sales: Sales) -> Properties:
    features = [sales.columns[name] for name in sales.features]
    return arrange(features, len(sales), sales.property_codes)


def arrange(features: Sequence[Column], n_rows: int, property_codes: Ints | None) -> Properties:
    numeric = [column for column in features if column.kind != "category"]
    categorical = [column for column in features if column.kind == "category"]
    return Properties(
        numbers=_side_by_side([as_numbers(column) for column in numeric], n_rows, np.float64),
        number_names=tuple(column.name for column in numeric),
        codes=_side_by_side([column.values for column in categorical], n_rows, np.int32),
        category_names=tuple(column.name for column in categorical),
        category_labels=tuple(column.labels for column in categorical),
        property_codes=property_codes,
    )


def as_numbers(column: Column) -> Floats:
    """A number column's values, or a date column's in years, so that a trend reads per year."""
    if column.kind != "date":
        return column.values
    years = 1970 + column.values.astype(np.int64) / DAYS_IN_YEAR
    return np.where(np.isnat(column.values), np.nan, years)


def _side_by_side(columns: Sequence[np.ndarray], n_rows: int, dtype: type) -> np.ndarray:
    matrix: np.ndarray = np.empty((n_rows, len(columns)), dtype=dtype)
    # A block at a time: writing whole columns into a row-major matrix thrashes the cache.
    for start in range(0, n_rows, _ROWS_IN_CACHE):
        block = slice(start, start + _ROWS_IN_CACHE)
        for position, values in enumerate(columns):
            matrix[block, position] = values[block]
    return matrix
