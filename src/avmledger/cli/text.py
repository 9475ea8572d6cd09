"""Plain text for the terminal."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

# Control characters in a user's text could otherwise move the cursor or rewrite the screen.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FIGURE = re.compile(r"[-+−–]?[\d,.]*(e[-+]\d+)?%?|unbounded|-?inf|NULL")


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], text)


def say(*lines: str) -> None:
    """Print each line, wrapped to the terminal. With no lines, print an empty one."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for line in lines or ("",):
        line = printable(line)
        # An indented line is a command or a sum, which must stay whole to be copied.
        is_whole = len(line) <= width or line.startswith(" ")
        print(
            line
            if is_whole
            else textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        )


def table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: str = "  ") -> str:
    """Aligned columns. Those that hold only figures are set to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    columns = list(zip(*cells, strict=True))
    widths = [max(map(len, column)) for column in columns]
    pads = [str.rjust if all(map(_FIGURE.fullmatch, c[1:])) else str.ljust for c in columns]
    lines = [
        indent
        + "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True))
        for row in cells
    ]
    return "\n".join(line.rstrip() for line in lines)
