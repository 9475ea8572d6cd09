"""A ledger as it stood at one entry, which is what a page is made from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from avmledger.errors import LedgerError
from avmledger.ledger import definitions
from avmledger.ledger.reader import Reader
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.verify.chain import check_chain
from avmledger.ledger.verify.rows import check_rows, sealed_parts


class Snapshot(Reader):
    """Sees no row of a later entry, so that a page can be made again after the ledger grows."""

    def __init__(self, reader: Reader, checkpoint: str) -> None:
        """`reader` must not have defined a view yet."""
        self._checkpoint = checkpoint
        self._last_entry_no = int(checkpoint.partition(":")[0])
        super().__init__(reader.connection, reader.path)

    @property
    def checkpoint(self) -> str:
        return self._checkpoint

    def keep(self, view: str, run_ids: Sequence[int]) -> None:
        """Work out a costly view once for these runs, for the many queries that will read it."""
        runs = ", ".join(map(str, run_ids))
        self.execute(f"create table kept_{view} as select * from {view} where run_id in ({runs})")
        self.connection.execute(f"create or replace view {view} as select * from kept_{view}")

    def _alias(self, table: str) -> str:
        whole = super()._alias(table)
        if table not in definitions.tables() or table not in self.table_names:
            return whole
        return f"{whole.removesuffix(';')} where entry_no <= {self._last_entry_no};"


@contextmanager
def sealed_snapshot(ledger: LedgerFile) -> Iterator[Snapshot]:
    """The ledger as it stands, provided that its rows are the ones that were sealed."""
    with ledger.read() as reader:
        entries = reader.rows("select * from ledger.stored_entries order by entry_no")
        problems = list(check_chain(entries)) or list(check_rows(reader, sealed_parts(entries)))
        if problems:
            raise LedgerError(
                f"{ledger.path} has changed since it was sealed ({problems[0]}), so no report "
                "is written: run `avmledger verify` for the details."
            )
        yield Snapshot(reader, reader.checkpoint)
