"""Queries over a ledger's tables, through this release's own views.

The views and macros in the file are for other clients. They are never run here, so a replaced
one cannot change a figure.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import duckdb
lazy from numpy import ndarray

from avmledger.errors import InputError, LedgerError
from avmledger.ledger import definitions
from avmledger.ledger.connection import Connection, literal, quoted
from avmledger.ledger.digest import entry_digest
from avmledger.ledger.queries import Name, as_sql, query_text

Row = dict[str, Any]
type Arrays = dict[str, ndarray]
Parameters = Sequence[Any] | Mapping[str, Any]
type Shaped = Mapping[str, Any]  # A TypedDict, or Row.

_SCOPED_MACRO = re.compile(r"\s*(create macro \w+\(scope\b[^)]*\) as table)(.*);\s*", re.DOTALL)


class Reader:
    # What a query is to blame for, as opposed to the file or the machine.
    QUERY_ERRORS = (
        duckdb.ProgrammingError,
        duckdb.DataError,
        duckdb.NotSupportedError,
        duckdb.PermissionException,
        duckdb.IntegrityError,
    )

    def __init__(self, connection: Connection, path: Path) -> None:
        self.connection = connection
        self.path = path
        self._defined: set[str] = set()
        self.table_names = self._list_tables()
        if "stored_entries" not in self.table_names:
            raise LedgerError(f"{path} is a DuckDB database, but not an avmledger ledger.")
        if self.head_manifest.get("format", 0) > definitions.FORMAT_VERSION:
            raise LedgerError(
                f"{path} is in format {self.head_manifest['format']}, and this avmledger reads up "
                f"to format {definitions.FORMAT_VERSION}: upgrade avmledger to open it."
            )

    def fetch[Shape: Shaped](
        self, shape: type[Shape], query: str, /, **parameters: object
    ) -> list[Shape]:
        """The rows of a file in sql/queries, which must have just the columns of `shape`."""
        rows = self.rows(query_text(query, **parameters))
        assert not rows or _columns(shape) in ([], list(rows[0])), f"{query} gives no {shape}."
        return cast(list[Shape], rows)

    def fetch_arrays(self, query: str, /, **parameters: object) -> Arrays:
        return self.arrays(query_text(query, **parameters))

    def select[Shape: Shaped](
        self, shape: type[Shape], view: str, order: str = "", /, **keys: object
    ) -> list[Shape]:
        """The columns of `shape`, or all for a plain Row, in the view's rows with these keys."""
        return cast(list[Shape], self.rows(selection(view, order, _columns(shape), **keys)))

    def select_arrays(
        self, view: str, order: str = "", columns: Iterable[str] = (), /, **keys: object
    ) -> Arrays:
        return self.arrays(selection(view, order, columns, **keys))

    def last(self, table: str, column: str, /, **keys: object) -> Any:
        """The highest value of a column among the rows with these keys, or None."""
        return self.value(f"select max({column}) from ({selection(table, **keys)})")

    def ids_by_fingerprint(self, kind: str) -> dict[str, int]:
        """The ids of the recorded runs, comparisons or datasets."""
        return dict(self.execute(f"select fingerprint, {kind}_id from stored_{kind}s").fetchall())

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        result = self.execute(sql, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def row(self, sql: str, parameters: Parameters = ()) -> Row | None:
        return first(self.rows(sql, parameters))

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def arrays(self, sql: str, parameters: Parameters = ()) -> Arrays:
        """Columns as NumPy arrays, masked where there are nulls."""
        return cast(Arrays, self.execute(sql, parameters).fetchnumpy())

    def execute(self, sql: str, parameters: Parameters = ()) -> Connection:
        self.define(definitions.references(sql.replace('"', "")))
        return self.connection.execute(sql, parameters)

    def define(self, names: Iterable[str]) -> None:
        """Make the named views, macros and tables usable. Most commands need only a few."""
        known = definitions.released()
        wanted = set(names) - self._defined
        needed = definitions.in_dependency_order(sorted(wanted), known, self._defined)
        own_tables = (wanted & self.table_names) - set(known)
        statements = [self._alias(name) for name in own_tables] + [
            self._alias(found.name) if found.kind == "table" else _deferred(found)
            for found in needed
        ]
        if statements:
            self.connection.execute("\n".join(statements))
            self._defined |= own_tables | {found.name for found in needed}

    def keep(self, view: str, run_ids: Sequence[int]) -> None:
        """Work out a costly view once for these runs, for the many queries that will read it."""
        batches = [list(run_ids)]
        if run_ids[1:]:
            batches = [row["run_ids"] for row in self.fetch(Row, "runs/batches", run_ids=run_ids)]
        self.execute(keeping(view, [_of_runs(view, batch) for batch in batches]))

    def keep_side_by_side(self, views: Sequence[str], run_ids: Sequence[int]) -> None:
        """As `keep`, two at a time. DuckDB plans a query on one core, and runs a small one so."""
        self.define(views)
        search_path = self.value("select current_setting('search_path')")

        def work_out(view: str) -> None:
            with self.connection.cursor() as cursor:
                cursor.execute(f"set search_path = {literal(search_path)}")
                cursor.execute(keeping(view, [_of_runs(view, run_ids)]))

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(work_out, views))

    def leave_empty(self, view: str) -> None:
        """Spare a union the planning and working out of one of its views."""
        self.connection.execute(query_text("runs/leave_empty", view=Name(view)))
        self._defined.add(view)

    def define_words(self, sql: str) -> None:
        """Define whatever a query of any shape might mean."""
        self.define(re.findall(r"\w+", sql.lower()))

    def entries(self) -> list[Row]:
        return self.select(Row, "ledger.stored_entries", "entry_no")

    @cached_property
    def head(self) -> Row | None:
        """The last entry."""
        return self.row("select * from ledger.stored_entries order by entry_no desc limit 1")

    @cached_property
    def head_manifest(self) -> dict[str, Any]:
        """The last entry's manifest, or nothing if that entry is not as it was sealed."""
        if self.head is None or not is_intact(self.head):
            return {}
        return parse_manifest(self.head["manifest"])

    @property
    def checkpoint(self) -> str:
        return f"{self.head['entry_no']}:{self.head['digest']}" if self.head else "none"

    @property
    def is_current(self) -> bool:
        """Whether the file's tables and views were last set up by this release."""
        return self.head_manifest.get("definitions") == definitions.fingerprint()

    def all_run_ids(self) -> list[int]:
        return [row["run_id"] for row in self.rows("select run_id from stored_runs order by 1")]

    def run_id(self, wanted: int | None = None) -> int:
        """The run asked for, or else the latest."""
        known = self.all_run_ids()
        if not known:
            raise InputError(f"{self.path} holds no run yet: record one with `avmledger run`.")
        if wanted is not None and wanted not in known:
            raise InputError(f"There is no run {wanted}: the latest in {self.path} is {known[-1]}.")
        return int(known[-1] if wanted is None else wanted)

    def run_ids(self, wanted: Iterable[int | None]) -> list[int]:
        """The runs asked for, or else every run that a command with no run could mean."""
        named = [self.run_id(run_id) for run_id in dict.fromkeys(wanted) if run_id is not None]
        latest = [] if named else self.select(Row, "latest_runs", "run_id")
        return named or [row["run_id"] for row in latest] or [self.run_id()]

    def stored_column_types(self, table: str) -> dict[str, str]:
        described = self.connection.execute(f"select * from ledger.{quoted(table)} limit 0")
        return {column[0]: str(column[1]).lower() for column in described.description}

    def _list_tables(self) -> set[str]:
        listed = self.connection.execute(
            "select table_name from duckdb_tables() "
            "where database_name = 'ledger' and schema_name = 'main'"
        )
        return {name for (name,) in listed.fetchall()}

    def _alias(self, table: str) -> str:
        """A table under its bare name. What an older format lacks reads as empty or null."""
        start = f"create view {quoted(table)} as select"
        released = definitions.tables().get(table)
        if released is None or (self.is_current and table in self.table_names):
            return f"{start} * from ledger.{quoted(table)};"
        exists = table in self.table_names
        if self.is_current:
            raise LedgerError(f"{self.path} has lost its table {table}: run `avmledger verify`.")
        present = self.stored_column_types(table) if exists else {}
        columns = ", ".join(
            quoted(name) if name in present else f"null::{sql_type} as {quoted(name)}"
            for name, sql_type in released.column_types.items()
        )
        return f"{start} {columns} {f'from ledger.{table}' if exists else 'where false'};"


def selection(view: str, order: str = "", columns: Iterable[str] = (), /, **keys: object) -> str:
    """A look-up, which is too plain to need a file. A key is a value or a list of them."""
    where = " and ".join(["true", *(f"{name} in ({as_sql(key)})" for name, key in keys.items())])
    listed = ", ".join(map(quoted, columns)) or "*"
    return f"select {listed} from {view} where {where}" + (order and f" order by {order}")


def keeping(view: str, queries: Sequence[str]) -> str:
    """Statements that store the queries' rows, and answer later queries on the view from them."""
    kept = f"kept_{view}"
    return (
        f"create table {kept} as {f'; insert into {kept} '.join(queries)}; "
        f"create or replace view {view} as from {kept}"
    )


def _of_runs(view: str, run_ids: Sequence[int]) -> str:
    return query_text("runs/kept_rows", view=Name(view), run_ids=run_ids)


def first[Shape: Shaped](rows: Sequence[Shape]) -> Shape | None:
    return rows[0] if rows else None


def without(row: Row, column: str) -> Row:
    return {name: value for name, value in row.items() if name != column}


def _deferred(definition: definitions.Definition) -> str:
    """Binding a view when it is made would bind all that it uses again, at every level."""
    if macro := _SCOPED_MACRO.fullmatch(definition.statement):
        # A macro has no such option, but DuckDB stops binding at a name that needs an argument.
        body = "query_table(if(scope is null, 'body', 'body'))"
        return f"{macro[1]} with body as not materialized ({macro[2]}) from {body};"
    start = f"create view {definition.name} "
    return definition.statement.replace(start, f"{start}with (defer_binding) ", 1)


def _columns(shape: type) -> list[str]:
    return list(getattr(shape, "__annotations__", ()))


def is_intact(entry: Row) -> bool:
    try:
        return bool(entry_digest(entry) == entry["digest"])
    except KeyError, AttributeError, TypeError, ValueError:
        return False


def parse_manifest(text: str) -> dict[str, Any]:
    try:
        manifest = json.loads(text)
    except TypeError, ValueError:
        return {}
    return manifest if isinstance(manifest, dict) else {}
