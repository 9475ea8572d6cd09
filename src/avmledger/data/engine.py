"""A private DuckDB connection, and its results as cells."""

from collections.abc import Sequence
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from avmledger.data.cells import LARGEST_EXACT, Cells, Coded, as_cell, factorize

_WHOLE = frozenset(
    {"TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER"}
)


def connect(*, reads_files: bool) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
            "threads": 1,  # Sums in --derive then repeat exactly, and a column is fetched sooner.
            "enable_external_access": reads_files,
        }
    )
    # The machine's time zone must not move a sale to another day.
    connection.execute("set global TimeZone = 'UTC'; set lock_configuration = true")
    return connection


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def as_fetchable(expression: str, sql_type: str) -> str:
    """The expression cast to whole numbers, doubles, dates or text."""
    if sql_type in _WHOLE:
        return f"{expression}::bigint"
    if sql_type.endswith("]"):
        return f"{expression}::varchar"
    if sql_type in ("FLOAT", "DOUBLE") or (
        sql_type.startswith("DECIMAL") and ",0)" not in sql_type
    ):
        return f"{expression}::double"
    if sql_type.startswith(("DATE", "TIMESTAMP")):
        day = f"{expression}::date"
        return f"case when {day} between '0001-01-01' and '9999-12-31' then {day} end"
    return f"{expression}::varchar"


def as_cells(fetched: NDArray[Any]) -> Cells:
    """A column from `fetchnumpy`, which masks its nulls."""
    values, is_null = np.asarray(fetched), np.asarray(getattr(fetched, "mask", False))
    has_nulls = is_null.any()
    kind = values.dtype.kind
    if kind == "M":
        days = values.astype("datetime64[D]")
        return np.where(is_null, np.datetime64("NaT"), days) if has_nulls else days
    if kind in "if" and not has_nulls:
        return values
    if kind == "f" or (kind == "i" and np.abs(values[~is_null]).max(initial=0) < LARGEST_EXACT):
        return np.where(is_null, np.nan, values)
    return from_objects(fetched.tolist())


def from_objects(objects: Sequence[Any]) -> Coded:
    distinct, codes = factorize(objects)
    return Coded([as_cell(value) for value in distinct], codes)


def first_line(error: duckdb.Error) -> str:
    return str(error).strip().splitlines()[0].rstrip(".!")
