"""DuckDB connections that can reach one ledger and nothing else."""

import os
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

from avmledger.errors import InputError, LedgerError

Connection = duckdb.DuckDBPyConnection

# Clients back to DuckDB 1.1 open this format, and it is no larger than the newest.
_MODES = {"read": ", read_only", "write": "", "create": ", storage_version 'v1.0.0'"}
_RETRY_SECONDS = 0.05
_HOLDER = re.compile(r"(?:lock is held|File is already open) in\s+(.*?) \(PID (\d+)\)")
_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    # Object arrays always hold text here, so there is nothing to guess from a sample.
    "pandas_analyze_sample": 0,
}


class LedgerBusyError(LedgerError):
    """Another program holds the ledger."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def first_line(error: BaseException) -> str:
    return str(error).strip().split("\n")[0].rstrip(".")


def connect(**settings: str | int) -> Connection:
    """An empty database in memory. What it spills stays out of the user's folders."""
    spill = Path(tempfile.gettempdir(), f"avmledger-{os.urandom(8).hex()}")
    connection = duckdb.connect(config={**_SETTINGS, "temp_directory": str(spill), **settings})
    connection.execute("set enable_progress_bar = false")
    return connection


def attach(
    connection: Connection,
    path: Path,
    mode: str,
    wait_seconds: float = 0,
    on_wait: Callable[[str], None] | None = None,
) -> None:
    """Attach the file as `ledger` to `read`, `write` or `create`, waiting for whoever holds it.

    The connection's own catalog stays the default, so nothing in the file can shadow a function.
    """
    statement = f"attach {literal(str(path.absolute()))} as ledger (type duckdb{_MODES[mode]})"
    deadline = time.monotonic() + wait_seconds
    announced = False
    while True:
        try:
            connection.execute(statement)
        except duckdb.Error as error:
            holder = _holder(path, mode, error)
        else:
            return
        if time.monotonic() >= deadline:
            raise LedgerBusyError(f"{path} is held by {holder}: close it there and try again.")
        if on_wait and not announced:
            on_wait(f"Waiting for {holder} to close {path}.")
            announced = True
        time.sleep(_RETRY_SECONDS)


def seal_off(connection: Connection, allowed: Path | None = None) -> None:
    """From here on the connection reaches only the ledger, and one `allowed` file or folder."""
    if allowed is not None:
        setting = "allowed_directories" if allowed.is_dir() else "allowed_paths"
        connection.execute(f"set {setting} = [{literal(str(allowed))}]")
    connection.execute(
        "set enable_external_access = false; "
        "set allowed_configs = ['memory_limit', 'preserve_insertion_order', 'search_path']; "
        "set lock_configuration = true"
    )


def _holder(path: Path, mode: str, error: duckdb.Error) -> str:
    """Who holds the file. Only DuckDB's words count: the system's are in the user's language."""
    message = str(error)
    if found := _HOLDER.search(message):
        return f"{found[1]} (PID {found[2]})"
    # Windows does not let a held file be opened at all.
    is_allowed = path.is_file() and os.access(path, os.R_OK if mode == "read" else os.W_OK)
    if "Could not set lock" in message or (
        f'Cannot open file "{path.absolute()}"' in message and is_allowed
    ):
        return "another program"
    if "Unique file handle conflict" in message:
        raise InputError(
            f"This program already has {path} open through DuckDB: close that connection first."
        ) from error
    raise LedgerError(f"{path} cannot be opened as a ledger: {first_line(error)}.") from error
