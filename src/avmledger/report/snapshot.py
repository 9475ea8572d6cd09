"""A ledger as it stood at one entry, which is what a page is made from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from avmledger.errors import LedgerError
from avmledger.ledger import definitions
from avmledger.ledger.queries import query_text
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import DEFAULT_PATH, LedgerFile
from avmledger.ledger.verify.chain import check_chain
from avmledger.ledger.verify.rows import check_rows, sealed_parts
from avmledger.shell import command_line


@dataclass(frozen=True)
class Query:
    """Rows, and the SQL that is printed for them."""

    name: str
    sql: str
    rows: list[Row]


class Snapshot(Reader):
    """Sees no row of a later entry, so that a page can be made again after the ledger grows."""

    def __init__(self, reader: Reader, checkpoint: str, file_name: str | None = None) -> None:
        """`reader` must not have defined a view yet."""
        self._checkpoint = checkpoint
        self.file_name = file_name or reader.path.name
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
        yield Snapshot(reader, reader.checkpoint)


def steady(value: Any) -> Any:
    """The last bits of a sum depend on the order of its terms, and must not reach the page."""
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(steady, value)]
    return float(f"{value:.12g}") if isinstance(value, float) else value
