"""A private DuckDB connection, and its results as cells."""

from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from avmledger.arrays import NO_DATE
from avmledger.data.cells import LARGEST_EXACT, Cells, Coded, as_cell, factorize

_WHOLE = {"TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER"}


def connect(*, reads_files: bool) -> duckdb.DuckDBPyConnection:
    off = (
        "autoinstall_known_extensions",
        "autoload_known_extensions",
        "python_enable_replacements",
    )
    # On one thread, sums in --derive repeat exactly, and a column is fetched sooner.
    config = {"temp_directory": "", "threads": 1, "enable_external_access": reads_files}
    connection = duckdb.connect(config=dict.fromkeys(off, False) | config)  # type: ignore[arg-type]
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
    if sql_type.startswith(("FLOAT", "DOUBLE", "DECIMAL")) and ",0)" not in sql_type:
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
        return np.where(is_null, NO_DATE, days) if has_nulls else days
    if kind in "if" and not has_nulls:
        return values
    if kind == "f" or (kind == "i" and np.abs(values[~is_null]).max(initial=0) < LARGEST_EXACT):
        return np.where(is_null, np.nan, values)
    distinct, codes = factorize(fetched.tolist())
    return Coded([as_cell(value) for value in distinct], codes)


def first_line(error: Exception) -> str:
    return str(error).strip().splitlines()[0].rstrip(".!")
