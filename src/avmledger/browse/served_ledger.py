"""A ledger that requests read in turn, and whose reading can be cut short."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from avmledger.errors import LedgerError
from avmledger.ledger.reader import Reader
from avmledger.ledger.store import LedgerFile

_WAIT_SECONDS = 1  # After that, a page says that the ledger is in use.
_STOPPING = "The server is stopping."


class ServedLedger(LedgerFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path.absolute(), read_wait_seconds=_WAIT_SECONDS)
        self._turn = threading.Lock()
        self._letting_go = threading.Lock()
        self._reader: Reader | None = None
        self._is_closed = False

    @contextmanager
    def read(self, *, allowed: Path | None = None) -> Iterator[Reader]:
        with self._turn:
            if self._is_closed:
                raise LedgerError(_STOPPING)
            try:
                with super().read(allowed=allowed) as self._reader:
                    try:
                        yield self._reader
                    finally:
                        with self._letting_go:
                            self._reader = None
            except KeyboardInterrupt:  # It is `close`: no key reaches a request's thread.
                raise LedgerError(_STOPPING) from None

    def close(self) -> None:
        """Python aborts if it exits while a thread is inside DuckDB."""
        self._is_closed = True
        while not self._turn.acquire(timeout=0.05):
            with self._letting_go:
                if self._reader is not None:
                    self._reader.connection.interrupt()
        self._turn.release()
