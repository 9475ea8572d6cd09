"""A ledger file, opened briefly for each read or write so that others can get at it."""

import math
import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import duckdb

from avmledger.errors import InputError, LedgerError
from avmledger.ledger.connection import attach, connect, first_line, seal_off
from avmledger.ledger.install import install
from avmledger.ledger.part import stamp
from avmledger.ledger.reader import Reader
from avmledger.ledger.writer import Writer, write_entry
from avmledger.listener import Listener

DEFAULT_PATH = "avmledger.duckdb"
READ_WAIT_SECONDS = 60

# File locks keep processes apart, but not the threads of one process.
_THREAD_LOCKS: defaultdict[Path, threading.RLock] = defaultdict(threading.RLock)
_WRITE_SETTINGS = {
    # Rows past this go to disk early, so that memory does not grow with the entry.
    "write_buffer_row_group_memory_limit": "100MB",
    "memory_limit": "700MB",
    # Valuations are noise to these codecs: trying them costs a third of the time and saves little.
    "disabled_compression_methods": "alp,alprd,rle",
}


class LedgerFile:
    def __init__(
        self, path: str | os.PathLike[str] | None = None, listener: Listener | None = None
    ) -> None:
        self.path = Path(path or os.environ.get("AVMLEDGER_LEDGER") or DEFAULT_PATH).expanduser()
        self.listener = listener or Listener()
        self._blank: Future[Path] | None = None

    def exists(self) -> bool:
        if self.path.is_dir():
            raise InputError(f"{self.path} is a folder: --ledger takes the name of a file.")
        return self.path.exists()

    def require(self) -> None:
        if not self.exists():
            raise InputError(
                f"There is no ledger at {self.path}: name one with --ledger, "
                "or start one with `avmledger run`."
            )

    @contextmanager
    def read(
        self, *, wait: bool = True, allowed: Path | None = None, **settings: str | int
    ) -> Iterator[Reader]:
        """`allowed` is a file or folder that queries may write; `settings` are DuckDB's."""
        seconds = _wait_seconds(READ_WAIT_SECONDS) if wait else 0
        with self._open("read", seconds, allowed, settings) as connection:
            yield Reader(connection, self.path)

    @contextmanager
    def write(self) -> Iterator[Writer]:
        """Waits for as long as it takes, so that finished work is not lost."""
        if self._blank is not None and not self.exists():
            self._publish(self._blank.result())
        writer = None
        try:
            with self._open("write", _wait_seconds(math.inf), None, _WRITE_SETTINGS) as connection:
                writer = Writer(connection, self.path, self.listener)
                yield writer
        except LedgerError:
            if writer is not None and writer.in_doubt:
                self._look_for(writer.in_doubt)
            raise

    @contextmanager
    def creating(self) -> Iterator[None]:
        """Let a `write` in this block create the ledger. Without one, no file is left behind.

        The empty ledger is built meanwhile under another name, so it appears whole or not at all.
        """
        if self.exists():
            yield
            return
        if not self.path.parent.is_dir():
            raise InputError(f"There is no folder {self.path.parent} to hold the ledger.")
        draft = self.path.with_name(f".{self.path.name}.{os.urandom(4).hex()}.new")
        try:
            with ThreadPoolExecutor(1) as background:
                self._blank = background.submit(self._build_blank, draft)
                yield
        finally:
            self._blank = None
            draft.unlink(missing_ok=True)
            Path(f"{draft}.wal").unlink(missing_ok=True)

    @contextmanager
    def _open(
        self, mode: str, wait_seconds: float, allowed: Path | None, settings: dict[str, str | int]
    ) -> Iterator[duckdb.DuckDBPyConnection]:
        self.require()
        with _THREAD_LOCKS[self.path.resolve()], self._explained(mode), connect(**settings) as db:
            attach(db, self.path, mode, wait_seconds, self.listener.waiting)
            seal_off(db, allowed)
            yield db

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, RuntimeError) as error:
            if isinstance(error, duckdb.InterruptException) or "Query interrupted" in str(error):
                raise KeyboardInterrupt from error
            if isinstance(error, RuntimeError):
                raise
            raise LedgerError(f"Could not {verb} {self.path}: {first_line(error)}.") from error

    def _build_blank(self, draft: Path) -> Path:
        with self._explained("create"), connect() as connection:
            attach(connection, draft, "create")
            connection.execute("begin")
            write_entry(connection, None, "definitions", stamp([install(connection, {}, {})]))
            connection.execute("commit; checkpoint ledger")
        return draft

    def _publish(self, draft: Path) -> None:
        if Path(f"{self.path}.wal").exists() and not self.exists():
            raise LedgerError(
                f"{self.path}.wal belongs to a ledger that is no longer here: "
                "put it with that ledger, or delete it."
            )
        try:
            # Unlike a rename, a link never replaces a ledger that another process has just made.
            os.link(draft, self.path.resolve())
        except OSError:
            if not self.exists():  # Some file systems have no links.
                draft.rename(self.path)

    def _look_for(self, checkpoint: str) -> None:
        """A commit that reports failure may still have landed, so look before saying."""
        with self.read() as reader:
            if reader.value("select count(*) from entries where checkpoint = ?", [checkpoint]):
                self.listener.recorded(checkpoint)


def _wait_seconds(default: float) -> float:
    try:
        return float(os.environ.get("AVMLEDGER_WAIT") or default)
    except ValueError:
        raise InputError("AVMLEDGER_WAIT must be a number of seconds.") from None
