"""A ledger file, opened briefly for each read or write so that others can get at it."""

import math
import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from avmledger.errors import InputError, LedgerError
from avmledger.ledger.connection import Connection, LedgerBusyError, first_line
from avmledger.ledger.engine import attached
from avmledger.ledger.install import make_blank
from avmledger.ledger.reader import Reader
from avmledger.listener import Listener
from avmledger.outputs import draft_of, is_writable
lazy from avmledger.ledger.writer import Writer  # It needs NumPy, and most reading does not.

DEFAULT_PATH = "avmledger.duckdb"
READ_WAIT_SECONDS = 60

# File locks keep processes apart, but not the threads of one process.
_THREAD_LOCKS: defaultdict[Path, threading.RLock] = defaultdict(threading.RLock)


class LedgerFile:
    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        listener: Listener | None = None,
        read_wait_seconds: float | None = None,
    ) -> None:
        self.path = Path(path or os.environ.get("AVMLEDGER_LEDGER") or DEFAULT_PATH).expanduser()
        self.listener = listener or Listener()
        self._read_wait_seconds = read_wait_seconds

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
    def read(self, *, allowed: Path | None = None) -> Iterator[Reader]:
        """`allowed` is a file or folder that queries may write."""
        seconds = self._read_wait_seconds or _wait_seconds(READ_WAIT_SECONDS)
        with self._open("read", seconds, allowed) as connection:
            yield Reader(connection, self.path)

    @contextmanager
    def write(self, *, create: bool = False, wait_seconds: float | None = None) -> Iterator[Writer]:
        """By default it waits for as long as it takes, so that finished work is not lost."""
        if not create:
            self.require()
        self.check_recordable()
        is_own_blank = create and not self.exists() and self._create()
        seconds, writer = _wait_seconds(math.inf), None
        if wait_seconds is not None:
            seconds = min(seconds, wait_seconds)
        try:
            with self._open("write", seconds) as connection:
                writer = Writer(connection, self.path, self.listener, is_own_blank)
                yield writer
        except LedgerError:
            if writer is not None and writer.in_doubt:
                self._look_for(writer.in_doubt)
            raise

    def check_recordable(self) -> None:
        """Refuse a ledger that could not take an entry, before any work is spent on one."""
        if not self.path.parent.is_dir():
            raise InputError(f"There is no folder {self.path.parent} to hold the ledger.")
        if "?" in str(self.path.resolve()):
            raise InputError(f"DuckDB cannot write {self.path.resolve()}, as its path has a '?'.")
        is_there = self.exists()
        if not is_writable(self.path):
            raise LedgerError(f"There is no permission to write {self.path}, or files beside it.")
        if Path(f"{self.path}.wal").exists() and not is_there:
            raise LedgerError(
                f"{self.path}.wal belongs to a ledger that is no longer here: "
                "put it with that ledger, or delete it."
            )

    def already_recorded(self, kind: str) -> dict[str, int]:
        """Fingerprints and ids, from a ledger about to be written. A busy one says nothing yet."""
        self.check_recordable()
        if self.exists():
            with suppress(LedgerBusyError), self.write(wait_seconds=0) as writer:
                return writer.ids_by_fingerprint(kind)
        return {}

    @contextmanager
    def _open(
        self, mode: str, wait_seconds: float, allowed: Path | None = None
    ) -> Iterator[Connection]:
        self.require()
        with (
            _THREAD_LOCKS[self.path.resolve()],
            self._explained(mode),
            attached(self.path, mode, wait_seconds, self.listener.waiting, allowed) as connection,
        ):
            yield connection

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

    def _create(self) -> bool:
        """Whether this process was the one to make the ledger. It appears whole or not at all."""
        target, draft = self.path.resolve(), draft_of(self.path)
        try:
            with self._explained("create"):
                make_blank(draft)
            try:
                # Unlike a rename, a link never replaces a ledger that another process just made.
                os.link(draft, target)
            except OSError:
                if self.exists():
                    return False
                draft.rename(target)  # Some file systems have no links.
            return True
        finally:
            draft.unlink(missing_ok=True)
            Path(f"{draft}.wal").unlink(missing_ok=True)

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
