"""Parquet files, of which only the columns that an audit can use are read."""

import glob
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import numpy as np

from avmledger.data.cells import Cells, Packed
from avmledger.data.engine import as_cells, as_fetchable, connect, first_line, quoted
from avmledger.data.formats.table import (
    Table,
    folded,
    is_mentioned,
    named_columns,
    spellings,
    unique_names,
)
from avmledger.data.limits import check_shape
from avmledger.data.options import ReadOptions
from avmledger.errors import InputError

_SOURCE = "read_parquet(?, hive_partitioning = false)"


def read_parquet(path: Path, title: str, options: ReadOptions) -> Table:
    # Absolute and escaped, so that DuckDB takes it for neither a URL nor a pattern.
    pattern = [glob.escape(str(path.resolve()))]
    try:
        with connect(reads_files=True) as connection:
            schema = connection.execute(f"describe from {_SOURCE}", pattern).fetchall()
            [(n_rows,)] = connection.execute(f"select count(*) from {_SOURCE}", pattern).fetchall()
            check_shape(title, n_rows, len(schema))
            names = unique_names(column[0] for column in schema)
            wanted = {
                name: as_fetchable(quoted(column[0]), column[1])
                for name, column in zip(names, schema, strict=True)
                if _may_be_used(name, options)
            }

            def fetch(expression: str) -> Cells:
                with connection.cursor() as cursor:
                    cursor.execute(f"select {expression} as cells from {_SOURCE}", pattern)
                    return as_cells(np.asanyarray(cursor.fetchnumpy()["cells"]))

            # A query to a column, side by side, takes half the time of one query for all.
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                cells = pool.map(fetch, wanted.values())
                contents: dict[str, Cells | Packed] = dict(zip(wanted, cells, strict=True))
    except duckdb.Error as error:
        raise InputError(f"{title} cannot be read as Parquet ({first_line(error)}).") from None
    return Table(title=title, names=names, contents=contents, source_rows=np.arange(1, n_rows + 1))


def _may_be_used(name: str, options: ReadOptions) -> bool:
    takes_any = options.fits_model and not options.feature
    return (
        (takes_any and folded(name) not in map(folded, options.ignore))
        or not spellings(name).isdisjoint(named_columns(options))
        or any(is_mentioned(name, sql) for sql in (*options.derive, *options.where))
    )
