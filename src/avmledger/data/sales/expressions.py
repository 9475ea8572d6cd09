"""Users' SQL for --derive and --where, run where it can reach nothing but the columns."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from avmledger.data.cells import LARGEST_EXACT, Cells
from avmledger.data.engine import as_cells, as_fetchable, connect, first_line, quoted
from avmledger.data.sales.usable import Column
from avmledger.errors import InputError
from avmledger.wording import nearest

_ROW = " row"  # Column names are trimmed, so none is this one.
_UNKNOWN_COLUMN = re.compile(r'Referenced column "?(.+?)"? (?:was )?not found')


def evaluate(
    sql: str, option: str, inputs: Sequence[Column], n_rows: int, known: Iterable[str]
) -> tuple[Cells, str]:
    """The expression's value in each row, and its SQL type. `option` is how messages name it."""
    arrays = {_ROW: np.arange(n_rows)}
    selected = [quoted(_ROW)]
    for position, column in enumerate(inputs):
        arrays[f"c{position}"], sql_type = _as_sql(column)
        selected.append(f"c{position}::{sql_type} as {quoted(column.name)}")
    try:
        with connect(reads_files=False) as connection:
            connection.register("cells", arrays)
            rows = connection.sql(f"select {', '.join(selected)} from cells")
            value = duckdb.SQLExpression(sql).alias("value")
            result = rows.select(duckdb.SQLExpression(quoted(_ROW)), value)
            sql_type = str(result.types[-1])
            fetchable = f"{as_fetchable('value', sql_type)} as value"
            fetched = result.order(quoted(_ROW)).project(fetchable).fetchnumpy()["value"]
            is_one_a_row = len(result.types) == 2 and len(fetched) == n_rows
    except duckdb.Error as error:
        raise InputError(f"{option} {_explain(error, known)}") from None
    if not is_one_a_row:
        raise InputError(f"{option} must give one value for each row.")
    return as_cells(np.asanyarray(fetched)), sql_type


def _as_sql(column: Column) -> tuple[NDArray[Any], str]:
    if column.kind == "date":
        return column.values.astype("datetime64[us]"), "date"
    if column.kind == "category":
        is_boolean = bool(column.labels) and set(column.labels) <= {"true", "false"}
        labels = np.array([*column.labels, None], dtype=object)
        return labels[column.values], "boolean" if is_boolean else "varchar"
    known = column.values[~np.isnan(column.values)]
    # As integers they suit make_date, and a postcode cast to text has no ".0".
    is_whole = bool(((known == known.round()) & (np.abs(known) < LARGEST_EXACT)).all())
    return column.values, "bigint" if is_whole else "double"


def _explain(error: duckdb.Error, known: Iterable[str]) -> str:
    if unknown := _UNKNOWN_COLUMN.search(str(error)):
        return (
            f"names no column '{unknown[1]}' (text goes in single quotes, and a name with spaces "
            f"in double quotes); {nearest(unknown[1], known)}"
        )
    if "GROUP BY" in str(error):
        return "must give one value for each row; write an aggregate as in avg(x) over ()."
    if isinstance(error, duckdb.ConversionException | duckdb.OutOfRangeException):
        advice = "quote a label as in '4', or let try(...) make such a value missing"
        return f"fails on some row ({first_line(error)}); {advice}."
    return f"is not an SQL expression that can be run ({first_line(error)})."
