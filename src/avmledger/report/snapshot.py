"""A ledger as it stood at one entry, which is what a page is made from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from avmledger.errors import InputError, LedgerError
from avmledger.ledger import definitions
from avmledger.ledger.queries import query_text
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import DEFAULT_PATH, LedgerFile
from avmledger.ledger.verify.chain import check_chain
from avmledger.ledger.verify.rows import check_rows, sealed_parts
from avmledger.report.evidence.stamp import Stamp
from avmledger.shell import command_line


@dataclass(frozen=True)
class Query:
    """Rows, and the SQL that is printed for them."""

    name: str
    sql: str
    rows: list[Row]


class Snapshot(Reader):
    """Sees no row of a later entry, so that a page can be made again after the ledger grows."""

    def __init__(self, reader: Reader, checkpoint: str, stamp: Stamp | None = None) -> None:
        """`reader` must not have defined a view yet. `stamp` is that of a page to make again."""
        self._checkpoint = checkpoint
        self.stamp = stamp
        self.file_name = (stamp and stamp.ledger) or reader.path.name
        self._last_entry_no = int(checkpoint.partition(":")[0])
        self._asked: dict[str, Query] = {}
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

    def later_seals(self) -> list[Row]:
        """Those of the reports that were made from this snapshot."""
        if "stored_reports" not in self.table_names:
            return []
        return self.fetch(Row, "runs/later_seals", entry_no=self._last_entry_no)

    def command(self, *words: object, last: Sequence[str] = ()) -> str:
        """One to run in the ledger's folder. A page is the same on every system."""
        named = () if self.file_name == DEFAULT_PATH else ("--ledger", self.file_name)
        return command_line(*words, *named, *last, windows=False)

    def _alias(self, table: str) -> str:
        whole = super()._alias(table)
        if table not in definitions.tables() or table not in self.table_names:
            return whole
        return f"{whole.removesuffix(';')} where entry_no <= {self._last_entry_no};"


@contextmanager
def sealed_snapshot(ledger: LedgerFile) -> Iterator[Snapshot]:
    """The ledger as it stands, provided that its rows are the ones that were sealed."""
    with ledger.read() as reader:
        entries = reader.entries()
        problems = list(check_chain(entries)) or list(check_rows(reader, sealed_parts(entries)))
        if problems:
            raise LedgerError(
                f"{ledger.path} has changed since it was sealed ({problems[0]}), so no report "
                "is written: run `avmledger verify` for the details."
            )
        # Sealing a report adds nothing to show, so writing it again gives the same bytes.
        shown = [entry for entry in entries if entry["kind"] not in ("report", "definitions")]
        if not shown:
            raise InputError(f"{ledger.path} holds no run yet: record one with `avmledger run`.")
        yield Snapshot(reader, "{entry_no}:{digest}".format_map(shown[-1]))


def steady(value: Any) -> Any:
    """The last bits of a sum depend on the order of its terms, and must not reach the page."""
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(steady, value)]
    return float(f"{value:.12g}") if isinstance(value, float) else value
