"""What every command shares: the ledger, progress, and turning a failure into a sentence."""

import os
import sys
from functools import cached_property
from typing import Any, Self

lazy from rich.console import Console
lazy from rich.progress import MofNCompleteColumn, Progress

from avmledger import interrupts
from avmledger.errors import AvmledgerError, InputError, LedgerError
from avmledger.listener import Listener
from avmledger.options.kinds import PathLike
from avmledger.shell import command_line
from avmledger.wording import printable
lazy from avmledger.cli.terminal import print_screen
lazy from avmledger.ledger.store import LedgerFile
lazy from avmledger.serialise import to_json

FAILED = 1
UNCLEAR = 4


class Session(Listener):
    def __init__(self) -> None:
        self.json = False
        self.exit_code = 0
        self._path: PathLike | None = None
        self._is_recording = False
        self.checkpoint: str | None = None
        self._bar: Any = None

    def begin(self, path: PathLike | None, json: bool) -> None:
        self._path, self.json = path, json

    @cached_property
    def ledger(self) -> LedgerFile:
        return LedgerFile(self._path, self)

    def ledger_to_record_in(self) -> LedgerFile:
        """If the command is stopped after this, it says truly whether its entry landed."""
        self._is_recording = True
        return self.ledger

    def show(self, template: str, result: Any, **more: Any) -> None:
        """The result as JSON, or else through templates/terminal, which also get `more`."""
        if self.json:
            print(to_json(result))
        else:
            print_screen(template, result=result, command=self.command_line, **more)

    def command_line(self, *words: object) -> str:
        """A command to type next, on the same ledger."""
        ledger = ["--ledger", self._path] if self._path else []
        return command_line(*words, *ledger)

    def progress(self, label: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
            self._bar.add_task(label, total=total)
            self._bar.start()
        self._bar.update(0, description=label, completed=done, total=total)
        if done >= total:
            self._close_bar()

    def remark(self, text: str) -> None:
        self._close_bar()
        print(printable(text), file=sys.stderr, flush=True)

    def recorded(self, checkpoint: str) -> None:
        self.checkpoint = checkpoint

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        self._close_bar()
        if isinstance(error, BrokenPipeError):  # Whoever read our output has seen enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return True
        error = KeyboardInterrupt() if interrupts.pressed else error
        if error is None or (failure := _explained(error)) is None:
            return False
        message, exit_code = failure
        if self.checkpoint:
            message += f" The entry was recorded, at checkpoint {self.checkpoint}"
        elif self._is_recording and exit_code != InputError.exit_code:
            message += " Nothing was recorded."
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)
        sys.exit(exit_code)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def _explained(error: BaseException) -> tuple[str, int] | None:
    match error:
        case KeyboardInterrupt():
            return "Interrupted.", interrupts.EXIT_CODE
        case AvmledgerError():
            return f"Error: {error}", error.exit_code
        case UnicodeError():
            return f"Error: Some text is not valid UTF-8: {error}.", InputError.exit_code
        case MemoryError():
            return "Error: This machine ran out of memory.", LedgerError.exit_code
        case OSError():
            where = f" ({error.filename})" if error.filename else ""
            return f"Error: {error.strerror or error}{where}.", LedgerError.exit_code
    return None
