"""Appending sealed entries."""

import getpass
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from avmledger.errors import LedgerError
from avmledger.ledger import definitions
from avmledger.ledger.connection import Connection, first_line, literal, quoted
from avmledger.ledger.definitions import Definition
from avmledger.ledger.digest import ENTRY_FIELDS, NO_PREVIOUS_DIGEST, canonical_json, entry_digest
from avmledger.ledger.install import install
from avmledger.ledger.part import Part, Stamped, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.listener import Listener

_ROWS_IN_A_GROUP = 122_880  # The least that DuckDB hands to a second core.


class Writer(Reader):
    """Holds the file's lock, so what it reads stays true until it appends."""

    def __init__(
        self, connection: Connection, path: Path, listener: Listener, is_own_blank: bool
    ) -> None:
        super().__init__(connection, path)
        # This process has just made the file, so its views are known to be this release's.
        self._is_fresh = is_own_blank and self.head is None
        if self._is_fresh:
            connection.execute("set search_path = 'memory.main,ledger.main'")
            # `findings` and those that sum it up are defined again, to read what a command keeps.
            # The look at the source only spares most definitions a slow search for their `uses`.
            self._defined |= {
                found.name
                for found in definitions.released().values()
                if "findings" not in found.source or "findings" not in (found.name, *found.uses)
            }
        self._listener = listener
        # The entry that was being committed, for as long as it is not known to have landed.
        self.in_doubt: str | None = None

    def next_id(self, table: str, column: str, /, **keys: object) -> int:
        return int(self.last(table, column, **keys) or 0) + 1

    def append(self, kind: str, parts: Sequence[Stamped]) -> str:
        """Record the parts as one entry, whole or not at all, and return its checkpoint."""
        if self.head is not None and not self.head_manifest:
            raise LedgerError(
                f"The last entry of {self.path} is not as it was sealed: run `avmledger verify`."
            )
        head = self.head
        outdated = None if self.is_current or self._is_fresh else self._installed()
        # Only while rows go in, so that they spill early. Judging a large run needs more.
        self.connection.execute("set memory_limit = '600MB'; begin")
        if outdated is not None:
            install(self.connection, *outdated)
        if not self.is_current:
            sources = [asdict(found) for found in definitions.to_seal().values()]
            sealed = stamp([Part.of_rows("stored_definitions", sources)])
            head = _write_entry(self.connection, head, "definitions", sealed)
        head = _write_entry(self.connection, head, kind, parts)
        checkpoint = self.in_doubt = f"{head['entry_no']}:{head['digest']}"
        with uninterrupted():
            self.connection.execute("commit")
            self.in_doubt = None
            self._listener.recorded(checkpoint)
            self._fold_in_log()
        self.connection.execute("reset memory_limit")
        del self.head, self.head_manifest
        self.table_names = self._list_tables()
        if outdated is not None:  # What stood in for missing tables and columns must give way.
            for table in self._defined & definitions.tables().keys():
                self.connection.execute(
                    self._alias(table).replace("create", "create or replace", 1)
                )
        return checkpoint

    def _installed(self) -> tuple[dict[str, dict[str, str]], list[Definition]]:
        """The tables that the file has, and whatever else a release may have put there."""
        present = set(definitions.tables()) & self.table_names
        sealed = self.rows(
            "select name, kind, source from stored_definitions "
            "where entry_no = (select max(entry_no) from stored_definitions)"
        )
        outdated = [*(Definition(**row) for row in sealed), *definitions.released().values()]
        return {table: self.stored_column_types(table) for table in present}, outdated

    def _fold_in_log(self) -> None:
        # Closing would hide a failure here, and a copy made without the log would lack the entry.
        try:
            self.connection.execute("checkpoint ledger")
        except duckdb.Error as error:
            raise LedgerError(
                f"The entry is safe in {self.path}.wal, but could not be moved into {self.path} "
                f"({first_line(error)}). Keep the two files together: the next write merges them."
            ) from error


def _write_entry(
    connection: Connection, previous: Row | None, kind: str, parts: Sequence[Stamped]
) -> Row:
    entry_no = previous["entry_no"] + 1 if previous else 1
    manifest = {
        "format": definitions.FORMAT_VERSION,
        "definitions": definitions.fingerprint(),
        "parts": [
            _insert(connection, stamped, entry_no) for stamped in parts if stamped.part.n_rows
        ],
    }
    entry = {
        "entry_no": entry_no,
        "kind": kind,
        "recorded_at": datetime.now(UTC).replace(tzinfo=None),
        "recorded_by": user_name(),
        "manifest": canonical_json(manifest),
        "previous_digest": previous["digest"] if previous else NO_PREVIOUS_DIGEST,
    }
    entry["digest"] = entry_digest(entry)
    connection.execute(
        f"insert into ledger.stored_entries ({', '.join(ENTRY_FIELDS)}, digest) "
        "values (?, ?, ?, ?, ?, ?, ?)",
        list(entry.values()),
    )
    return entry


def user_name() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError:  # Containers often run under a number with no account.
        return "unknown"


def _insert(connection: Connection, stamped: Stamped, entry_no: int) -> dict[str, object]:
    """Insert one part and return its line of the manifest."""
    part, table = stamped.part, f"ledger.{quoted(stamped.table)}"
    stamps = {} if part.creates_table else {"entry_no": entry_no, **stamped.stamps}
    if part.creates_table:
        columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in part.column_types.items())
        connection.execute(f"create table {table} ({columns})")
    digests = part.digests()
    names = ", ".join(quoted(name) for name in [*stamps, *digests])
    sources = [
        literal(value) if isinstance(value, str) else str(value) for value in stamps.values()
    ]
    sources += [
        f"date '1970-01-01' + c{i}::integer" if part.column_types[name] == "date" else f"c{i}"
        for i, name in enumerate(digests)
    ]
    is_spread = bool(part.order) and part.n_rows > _ROWS_IN_A_GROUP
    if is_spread:
        connection.execute("set preserve_insertion_order = false")
    for batch in part.batches():
        connection.register("batch", {f"c{i}": batch[name] for i, name in enumerate(digests)})
        connection.execute(f"insert into {table} ({names}) select {', '.join(sources)} from batch")
    if is_spread:
        connection.execute("set preserve_insertion_order = true")
    return {
        "table": stamped.table,
        "order": part.order,
        "where": stamps,
        "rows": part.n_rows,
        "columns": {name: f"{part.column_types[name]}:{digests[name]}" for name in digests},
    }


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends: a commit that it cut short could land unseen."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed: list[int] = []
    before = signal.signal(signal.SIGINT, lambda number, _frame: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if pressed:
        signal.raise_signal(signal.SIGINT)
