"""Printing a screen: its tables aligned, and its sentences wrapped to the terminal."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from avmledger.templating import INDENT, screen
from avmledger.wording import printable

_NARROWEST_COLUMN = 30
_FIGURE = re.compile(r"[-+−–]?[\d,.]*(e[-+]\d+)?%?|unbounded|-?inf|NULL")


def print_screen(template: str, **context: Any) -> None:
    for is_table, found in screen(template, **context):
        if is_table:
            print(table((line.split("\t") for line in found), INDENT, _screen_width()))
        else:
            print("\n".join(map(_wrapped, found)))


def table(rows: Iterable[Sequence[object]], indent: str = "", room: int = sys.maxsize) -> str:
    """Aligned columns under a header. Those that hold only figures are set to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    columns = list(zip(*cells, strict=True))
    widths = [max(map(len, column)) for column in columns]
    pads = [str.rjust if all(map(_FIGURE.fullmatch, c[1:])) else str.ljust for c in columns]
    lines = [
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True))
        for row in cells
    ]
    # A last column of sentences wraps under itself.
    margin = len(indent) + sum(widths[:-1]) + 2 * len(widths[:-1])
    room = room if room - margin >= _NARROWEST_COLUMN else sys.maxsize
    return "\n".join(_filled((indent + line).rstrip(), room, " " * margin) for line in lines)


def _wrapped(line: str) -> str:
    # An indented line is a command or a sum, which must stay whole to be copied.
    return line.rstrip() if line.startswith(" ") else _filled(line.rstrip(), _screen_width())


def _screen_width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def _filled(line: str, width: int, margin: str = "") -> str:
    if len(line) <= width:
        return line
    return textwrap.fill(
        line, width, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )
