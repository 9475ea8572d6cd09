"""A sealed DuckDB with one ledger attached.

Starting DuckDB takes longer than most queries do, so the last one waits for the next use of
the same ledger.
"""

import atexit
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb

from avmledger.ledger.connection import Connection, attach, connect, seal_off

_SETTINGS: dict[str, str | int] = {
    # Rows past this go to disk early, so that memory does not grow with the entry.
    "write_buffer_row_group_memory_limit": "100MB",
    # Commit straight to the file, and spare writing every row to the log first.
    "checkpoint_threshold": "1KB",
    "auto_checkpoint_skip_wal_threshold": 1,
}
# The whole catalog goes, so that no view or kept figure can outlive the rows that it came from.
_EMPTYING = """
    reset memory_limit; reset preserve_insertion_order;
    attach ':memory:' as spare; use spare; detach memory;
    attach ':memory:' as memory; use memory; detach spare
"""
_SMALL_FILE = 50_000_000  # After work on more, only closing DuckDB gives its memory back.

_idle: dict[tuple[Path | None, ...], Connection] = {}


@contextmanager
def attached(
    path: Path, mode: str, wait_seconds: float, on_wait: Callable[[str], None], allowed: Path | None
) -> Iterator[Connection]:
    """A connection as `attach` and `seal_off` leave it. The file is free again after the block."""
    reach = (path.absolute(), path.resolve(), allowed)
    waiting = _idle.pop(reach, None)
    with ExitStack() as closing:
        engine = closing.enter_context(waiting or connect(**_SETTINGS))
        # Only an append may write: merely closing a stranger's database must not.
        engine.execute(_EMPTYING if waiting else "pragma disable_checkpoint_on_shutdown")
        attach(engine, path, mode, wait_seconds, on_wait)
        if not waiting:
            seal_off(engine, allowed)
        with engine.cursor() as connection:
            yield connection
        _close_idle()
        with suppress(duckdb.Error, OSError):
            if path.stat().st_size < _SMALL_FILE:
                _idle[reach] = engine.execute("detach ledger")
                closing.pop_all()


def _close_idle() -> None:
    with suppress(KeyError):
        while True:
            _idle.popitem()[1].close()


atexit.register(_close_idle)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_idle)  # A child would have the engine without its threads.
