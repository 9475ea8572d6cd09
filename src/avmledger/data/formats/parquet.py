"""Parquet files, of which only the columns that an audit can use are read."""

import base64
import glob
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from avmledger.data.cells import Cells
from avmledger.data.engine import as_cells, as_fetchable, connect, first_line, quoted
from avmledger.data.formats.table import Table, may_be_used, unique_names
from avmledger.data.limits import check_shape
from avmledger.data.options import ReadOptions
from avmledger.errors import InputError

_SOURCE = "read_parquet(?, hive_partitioning = false)"
_ARROW_ZONE = re.compile(rb"(?<=\0{3})(UTC|[A-Z][a-zA-Z]+/[\w/+-]+|[+-]\d\d:\d\d)\0")
_PERIODS = {"D": "1 day", "M": "1 month", "Q-DEC": "3 months", "Y-DEC": "1 year", "A-DEC": "1 year"}


def read_parquet(path: Path, title: str, options: ReadOptions) -> Table:
    # Absolute and escaped, so that DuckDB takes it for neither a URL nor a pattern.
    pattern = [glob.escape(str(path.resolve()))]
    try:
        with connect(reads_files=True) as connection:
            schema = connection.execute(f"describe from {_SOURCE}", pattern).fetchall()
            [(n_rows,)] = connection.execute(f"select count(*) from {_SOURCE}", pattern).fetchall()
            check_shape(title, n_rows, len(schema))
            query = connection.execute("select key, value from parquet_kv_metadata(?)", pattern)
            metadata = dict(query.fetchall())
            pandas_columns = json.loads(metadata.get(b"pandas", "{}")).get("columns", ())
            described = {column.get("field_name"): column for column in pandas_columns}
            zones = set(_ARROW_ZONE.findall(base64.b64decode(metadata.get(b"ARROW:schema", b""))))
            only_zone = zones.pop().decode() if len(zones) == 1 else None
            names = unique_names(column[0] for column in schema)
            wanted = {
                name: _as_meant(field, sql_type, described.get(field, {}), only_zone)
                for name, (field, sql_type, *_) in zip(names, schema, strict=True)
                if may_be_used(name, options)
            }

            def fetch(expression: str) -> Cells:
                with connection.cursor() as cursor:
                    cursor.execute(f"select {expression} as cells from {_SOURCE}", pattern)
                    return as_cells(np.asanyarray(cursor.fetchnumpy()["cells"]))

            # A query to a column, side by side, takes half the time of one query for all.
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                contents = dict(zip(wanted, pool.map(fetch, wanted.values()), strict=True))
    except InputError:
        raise
    except (duckdb.Error, ValueError, AttributeError, TypeError) as error:
        raise InputError(f"{title} cannot be read as Parquet ({first_line(error)}).") from None
    return Table(title, names, contents, np.arange(1, n_rows + 1))


def _as_meant(field: str, sql_type: str, described: dict[str, Any], only_zone: str | None) -> str:
    """Parquet holds moments in UTC and periods as counts. Its writers note the rest apart."""
    column = quoted(field)
    if period := re.fullmatch(r"period\[([\w-]+)\]", described.get("numpy_type", "")):
        if period[1] not in _PERIODS:
            return f"'{period[0]} ' || {column}"  # No date, and a refusal shows why.
        column = f"(date '1970-01-01' + {column} * interval '{_PERIODS[period[1]]}')"
        sql_type = "DATE"
    elif sql_type == "TIMESTAMP WITH TIME ZONE":
        zone = (described.get("metadata") or {}).get("timezone") or only_zone or "UTC"
        zone = zone.replace("'", "''")
        shift = f"+ interval '{zone.lstrip('+')}'" if zone[0] in "+-" else f"at time zone '{zone}'"
        column = f"({column} {shift})"
    return as_fetchable(column, sql_type)
