"""A user's own SQL: one query that reads."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from avmledger.errors import InputError
from avmledger.ledger import definitions
from avmledger.ledger.connection import Connection, first_line, literal, quoted
from avmledger.ledger.judgement import spare_idle_findings
from avmledger.ledger.reader import Reader

_READS = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)  # PIVOT is two statements.
# Spark and most warehouses have no unsigned or 128-bit integers.
_PORTABLE_TYPES = {"UTINYINT": "smallint", "HUGEINT": "decimal(38, 0)", "UBIGINT": "decimal(20, 0)"}
_CATALOG_WORDS = ("show", "information_schema", "duckdb_", "sqlite_", "pragma_", "pg_")


def execute(reader: Reader, sql: str, parameters: Any = None, prefix: str = "") -> Connection:
    """Start the query. `refusal` explains what `Reader.QUERY_ERRORS` it raises."""
    statements = reader.connection.extract_statements(sql)
    if len(statements) != 1:
        raise InputError(f"Give one query at a time, not {len(statements)}.")
    if statements[0].type not in _READS:
        raise InputError("Only a query that reads is allowed: the ledger is append-only.")
    everything = [*definitions.released(), *reader.table_names]
    if any(word in sql.lower() for word in _CATALOG_WORDS):
        reader.define(everything)
    else:
        _spare_planning(reader, sql)
    reader.define_words(sql)
    try:
        return reader.connection.execute(prefix + sql, parameters)
    except duckdb.CatalogException:
        # With every view in place, DuckDB's message can suggest the nearest name.
        reader.define(everything)
        return reader.connection.execute(prefix + sql, parameters)


def _spare_planning(reader: Reader, sql: str) -> None:
    """Most ledgers have nothing for half of the topics, whose planning doubles a query's time."""
    words = re.findall(r"\w+", sql.lower())
    used = definitions.in_dependency_order(words, definitions.released())
    if any(found.name == "findings" for found in used):
        spare_idle_findings(reader, reader.all_run_ids() or [0], besides=words)


@contextmanager
def time_limit(reader: Reader, seconds: float) -> Iterator[None]:
    """Stop whatever the block has DuckDB doing once the time is up."""
    ended, is_late = threading.Event(), threading.Event()

    def watch() -> None:
        # Again and again, since an interrupt between two statements is forgotten.
        while not ended.wait(0.05 if is_late.is_set() else min(seconds, threading.TIMEOUT_MAX)):
            is_late.set()
            reader.connection.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except duckdb.Error, RuntimeError:
        if not is_late.is_set():
            raise
    finally:
        ended.set()
        watcher.join()
    # Even with no error, since rows that were cut short must not pass for all of them.
    if is_late.is_set():
        raise InputError(
            f"The query was stopped at the time limit of {seconds:g} s. Ask for less, "
            "raise --time-limit, or use `avmledger sql`, which has none."
        )


def refusal(error: duckdb.Error) -> InputError:
    lines = [line.strip() for line in str(error).split("\n\n")[0].splitlines()]
    if isinstance(error, duckdb.PermissionException):
        return InputError(f"A query can read the ledger, but no other file: {first_line(error)}.")
    return InputError(f"The query failed: {' '.join(lines[:3]).rstrip('.')}")


def write_parquet(reader: Reader, sql: str, path: Path) -> int:
    """Returns the number of rows. The reader must have been opened with `path` allowed."""
    execute(reader, sql, prefix="create or replace temp view to_copy as ")
    described = reader.connection.execute("select * from to_copy limit 0").description
    columns = ", ".join(
        f"{quoted(name)}::{_PORTABLE_TYPES.get(str(sql_type), sql_type)} as {quoted(name)}"
        for name, sql_type, *_ in described
    )
    copy = f"copy (select {columns} from to_copy) to {literal(str(path))}"
    return int(reader.value(f"{copy} (format parquet, use_tmp_file false)"))
