"""Finding the header among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_high

from avmledger.data.cells import Cell, is_gap, shown
from avmledger.data.formats.table import folded, named_columns
from avmledger.data.options import ReadOptions
from avmledger.data.parsing.labels import spell
from avmledger.data.parsing.numerals import parse_numeral
from avmledger.errors import InputError

HEAD_ROWS = 100
Row = Sequence[Cell]

_FIGURE = re.compile(r"\W{0,3}\d[\d\W]*(?:[eT][-+:\d]+)?\W*")
_NAME_THEM = "name the columns in order with --columns a,b,c."


def is_figure(cell: Cell) -> bool:
    """Whether a cell looks like a number or a date, as headings seldom do."""
    if not isinstance(cell, str):
        return True
    return len(cell) < 60 and bool(_FIGURE.fullmatch(cell) or parse_numeral(cell))


def filled(row: Row) -> list[Cell]:
    return [cell for cell in row if not isinstance(cell, str) or cell.strip()]


def count_named(head: Sequence[Row], options: ReadOptions) -> list[int]:
    """For each row, how many of the columns that the user named it holds."""
    named = named_columns(options)
    return [len(named.intersection(folded(str(cell)[:200]) for cell in row)) for row in head]


def find_header(
    head: Sequence[Row], options: ReadOptions, title: str, row_word: str, numbers: Sequence[int]
) -> tuple[Row, int]:
    """The headings and the position of the first row below them. `head` has no empty row.

    A row is data if it has figures where the later rows do, however much text it has besides.
    """
    widths = [len(filled(row)) for row in head]
    if not any(widths):
        raise InputError(f"{title} is empty.")
    usual = median_high(widths[len(widths) // 2 :])
    wide = [position for position, width in enumerate(widths) if 2 * width > usual]
    later = [head[position] for position in wide[len(wide) // 2 :][-9:]]
    if options.columns:
        width = Counter(map(len, later)).most_common(1)[0][0]
        if len(options.columns) != width:
            n_given = len(options.columns)
            raise InputError(f"--columns names {n_given} columns, but {title} has {width}.")
        has_figures = (p for p in range(wide[0]) if any(map(is_figure, head[p])))
        return options.columns, next(has_figures, wide[0])
    n_figures = Counter(i for row in later for i, cell in enumerate(row) if is_figure(cell))
    places = [i for i, n in n_figures.items() if 2 * n > len(later)]

    def over_figures(position: int) -> list[Cell]:
        return [cell for i in places for cell in head[position][i : i + 1] if not is_gap(cell)]

    def is_data(position: int) -> bool:
        cells = over_figures(position)
        return 2 * sum(map(is_figure, cells)) >= len(cells) > 0

    first_data = next(filter(is_data, wide), len(head))
    matches = count_named(head[: first_data + 1], options)
    if max(matches) < len(named_columns(options)):  # The header may be below some export details.
        matches = count_named(head, options)
    candidates = [
        p
        for p in wide
        if p < first_data or (p < len(matches) and matches[p] and _may_head(over_figures(p)))
    ]
    if not candidates:
        example = ", ".join(shown(cell) for cell in filled(head[first_data])[:3])
        raise InputError(
            f"{title} has no header: {row_word} {numbers[first_data]} starts with {example}, "
            f"which look like data. Add one, or {_NAME_THEM}"
        )
    # With no figures to go by, a fuller row is no better a header.
    header = max(
        candidates,
        key=lambda p: (matches[p], p < first_data, bool(places) and len(set(filled(head[p])))),
    )
    for position in range(header):
        if 4 * widths[position] >= 3 * max(widths[header], 4) and is_data(position):
            raise InputError(
                f"{title} has data on {row_word} {numbers[position]}, above its header on "
                f"{row_word} {numbers[header]}. Move the header up, or {_NAME_THEM}"
            )
    return head[header], header + 1


def _may_head(cells: Row) -> bool:
    """Headings can be years or positions, but a row with a price and no word is a sale."""
    are_short = all(re.fullmatch(r"\d\d?|(19|20)\d\d", spell(cell)) for cell in cells)
    return are_short or not all(map(is_figure, cells))
