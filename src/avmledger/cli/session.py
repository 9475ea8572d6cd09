"""What every command shares: the ledger, progress, and turning a failure into a sentence."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avmledger.cli.text import printable
from avmledger.errors import AvmledgerError, InputError, LedgerError
from avmledger.listener import Listener

if TYPE_CHECKING:
    from avmledger.ledger.store import LedgerFile

FAILED = 1
INTERRUPTED = 130


class Terminal(Listener):
    def __init__(self) -> None:
        self.checkpoint: str | None = None
        self._bar: Any = None

    def progress(self, label: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
            self._bar.add_task(label, total=total)
            self._bar.start()
        self._bar.update(0, description=label, completed=done, total=total)
        if done >= total:
            self.close()

    def waiting(self, reason: str) -> None:
        self.close()
        print(printable(reason), file=sys.stderr, flush=True)

    def recorded(self, checkpoint: str) -> None:
        self.checkpoint = checkpoint

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


@contextmanager
def session(path: Path | None, records: bool = False) -> Iterator["LedgerFile"]:
    """If a command that `records` is stopped, it says truly whether its entry landed."""
    terminal = Terminal()
    try:
        from avmledger.ledger.store import LedgerFile

        yield LedgerFile(path, terminal)
        sys.stdout.flush()
        return
    except BrokenPipeError:  # Whoever read our output, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    except KeyboardInterrupt:
        message, code = "Interrupted.", INTERRUPTED
    except AvmledgerError as error:
        message, code = f"Error: {error}", error.exit_code
    except UnicodeError as error:
        message, code = f"Error: Some text is not valid UTF-8: {error}.", InputError.exit_code
    except MemoryError:
        message, code = "Error: This machine ran out of memory.", LedgerError.exit_code
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        message, code = f"Error: {error.strerror or error}{where}.", LedgerError.exit_code
    finally:
        terminal.close()
    if terminal.checkpoint:
        message += f" The entry was recorded, at checkpoint {terminal.checkpoint}"
    elif records and code != InputError.exit_code:
        message += " Nothing was recorded."
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(code)


def command_line(path: Path | None, *words: object) -> str:
    """A command to type next, on the same ledger."""
    ledger = ["--ledger", str(path)] if path else []
    return shlex.join(["avmledger", *map(str, words), *ledger])


def print_json(value: Any) -> None:
    from avmledger.outputs import to_json

    print(to_json(value))
