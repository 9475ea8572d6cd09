"""Issued intervals as plain rows, CSV or Parquet."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from avmledger.errors import LedgerError
from avmledger.ledger.connection import connect, first_line, literal
from avmledger.outputs import FileType, replacing
from avmledger.serialise import write_csv
from avmledger.workflows.run.split_rows import Columns

_PARQUET = (".parquet", ".pq")
INTERVALS = FileType((".csv", ".txt", *_PARQUET), b"source_row,property_id,valued_on,valuation,")


def as_rows(columns: Columns, most: int | None = None) -> Iterator[tuple[Any, ...]]:
    return zip(*(_cells(values[:most]) for values in columns.values()), strict=True)


def _cells(values: np.ndarray) -> list[Any]:
    is_missing = values != values
    cells: list[Any] = (
        np.ma.masked_array(values, is_missing) if is_missing.any() else values
    ).tolist()
    return cells


def write_table(path: Path, columns: Columns) -> None:
    with replacing(path) as draft:
        if path.suffix.lower() in _PARQUET:
            _write_parquet(draft, columns)
            return
        with draft.open("w", encoding="utf-8", newline="") as out:
            write_csv(out, list(columns), as_rows(columns))


def _write_parquet(path: Path, columns: Columns) -> None:
    days = columns["valued_on"].astype(np.int32)
    try:
        with connect() as connection:
            connection.register("batch", columns | {"valued_on": days})
            connection.execute(
                "copy (select * replace (date '1970-01-01' + valued_on as valued_on) from batch) "
                f"to {literal(str(path))} (format parquet, use_tmp_file false)"
            )
    except duckdb.IOException as error:
        raise LedgerError(f"Could not write the intervals: {first_line(error)}.") from error
