"""A ledger as it stood at one entry, which is what a page is made from."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from typing import Any

from avmledger.errors import InputError, LedgerError
from avmledger.ledger import definitions
from avmledger.ledger.connection import Connection
from avmledger.ledger.queries import Name, query_text
from avmledger.ledger.reader import Parameters, Reader, Row, keeping
from avmledger.ledger.store import DEFAULT_PATH, LedgerFile
from avmledger.ledger.verify import Problem
from avmledger.ledger.verify.chain import check_chain
from avmledger.ledger.verify.rows import check_rows, sealed_parts
from avmledger.report.evidence.stamp import Stamp
from avmledger.shell import command_line

# Up to this, a query is mostly planning, on one core. Past it, two at once would double the memory.
_FEW_ROWS = 10_000_000


@dataclass(frozen=True)
class Query:
    """Rows, and the SQL that is printed for them."""

    name: str
    sql: str
    rows: list[Row]


class Snapshot(Reader):
    """Sees no row of a later entry, so that a page can be made again after the ledger grows."""

    def __init__(
        self,
        reader: Reader,
        checkpoint: str,
        stamp: Stamp | None = None,
        pool: Executor | None = None,
    ) -> None:
        """`reader` must not have defined a view yet. `stamp` is that of a page to make again."""
        self._checkpoint = checkpoint
        self.stamp = stamp
        self.file_name = (stamp and stamp.ledger) or reader.path.name
        self._last_entry_no = int(checkpoint.partition(":")[0])
        self._asked: dict[str, Query] = {}
        self._pool = pool
        self._pending: dict[str, Future[None]] = {}
        super().__init__(reader.connection, reader.path)

    @property
    def checkpoint(self) -> str:
        return self._checkpoint

    def ask(self, name: str, /, **parameters: object) -> Query:
        """Run a file of sql/queries/report, once, just as it is printed. It needs a total order."""
        sql = query_text(f"report/{name}", **parameters)
        if sql not in self._asked:
            self._asked[sql] = Query(name, sql, steady(self.rows(sql)))
        return self._asked[sql]

    def keep(self, view: str, run_ids: Sequence[int]) -> None:
        self._empty_cache()
        super().keep(view, run_ids)

    def keep_slices(self, view: str, column: str, slices: Sequence[tuple[int, int, int]]) -> None:
        """As `keep`, a slice at a time. Each is a run, with the column's first and last value."""
        self._empty_cache()
        names = {"view": Name(view), "key": Name(column)}
        queries = [
            query_text("runs/slice", run_id=run_id, lowest=first, highest=last, **names)
            for run_id, first, last in slices
        ]
        if queries:
            self.execute(keeping(view, queries))

    def keep_meanwhile(self, view: str, run_ids: Sequence[int]) -> None:
        """As `keep`, on the other core if there is a pool. A query that names the view waits."""
        if self._pool is None:
            self.keep(view, run_ids)
            return
        self.define([view, "stored_runs", "stored_datasets"])
        other = _on_another_cursor(self)
        vars(other)["_pending"] = {}
        self._pending[view] = self._pool.submit(other.keep, view, run_ids)

    def execute(self, sql: str, parameters: Parameters = ()) -> Connection:
        for view in self._pending.keys() & set(definitions.references(sql)):
            self._pending.pop(view).result()
        return super().execute(sql, parameters)

    def later_seals(self) -> list[Row]:
        """Those of the reports that were made from this snapshot."""
        if "stored_reports" not in self.table_names:
            return []
        return self.fetch(Row, "runs/later_seals", entry_no=self._last_entry_no)

    def command(self, *words: object, last: Sequence[str] = ()) -> str:
        """One to run in the ledger's folder. A page is the same on every system."""
        named = () if self.file_name == DEFAULT_PATH else ("--ledger", self.file_name)
        return command_line(*words, *named, *last, windows=False)

    def _empty_cache(self) -> None:
        """DuckDB holds on to all that it has read, and the next step's memory would come on top."""
        if self._pool is None:
            limit = self.value("select current_setting('memory_limit')")
            self.connection.execute(f"set memory_limit = '300MB'; set memory_limit = '{limit}'")

    def _alias(self, table: str) -> str:
        whole = super()._alias(table)
        if table not in definitions.tables() or table not in self.table_names:
            return whole
        return f"{whole.removesuffix(';')} where entry_no <= {self._last_entry_no};"


@contextmanager
def sealed_snapshot(ledger: LedgerFile) -> Iterator[Snapshot]:
    """The ledger as it stands. The block raises if its rows are not the ones that were sealed."""
    with ledger.read() as reader, ThreadPoolExecutor(2) as pool:
        entries = reader.entries()
        _refuse(ledger, list(check_chain(entries)))
        parts, checker = sealed_parts(entries), _on_another_cursor(reader)
        checking = pool.submit(lambda: list(check_rows(checker, parts)))
        is_small = sum(part["rows"] for _, part in parts) <= _FEW_ROWS
        if not is_small:
            _refuse(ledger, checking.result())
        # Sealing a report adds nothing to show, so writing it again gives the same bytes.
        shown = [entry for entry in entries if entry["kind"] not in ("report", "definitions")]
        if not shown:
            raise InputError(f"{ledger.path} holds no run yet: record one with `avmledger run`.")
        checkpoint = "{entry_no}:{digest}".format_map(shown[-1])
        try:
            yield Snapshot(reader, checkpoint, pool=pool if is_small else None)
        finally:
            _refuse(ledger, checking.result())


def _refuse(ledger: LedgerFile, problems: list[Problem]) -> None:
    if problems:
        raise LedgerError(
            f"{ledger.path} has changed since it was sealed ({problems[0]}), so no report "
            "is written: run `avmledger verify` for the details."
        )


def _on_another_cursor(reader: Reader) -> Reader:
    other = copy(reader)
    other.connection = reader.connection.cursor()
    return other


def steady(value: Any) -> Any:
    """The last bits of a sum depend on the order of its terms, and must not reach the page."""
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(steady, value)]
    return float(f"{value:.12g}") if isinstance(value, float) else value
