"""Finding the header among the first rows of a text file or a sheet."""

import re
from collections.abc import Sequence
from statistics import median_high

from avmledger.data.cells import Cell, is_blank, shown
from avmledger.data.formats.table import folded, named_columns
from avmledger.data.options import ReadOptions
from avmledger.errors import InputError

HEAD_ROWS = 100
Row = Sequence[Cell]

_FIGURE = re.compile(r"\W{0,3}\d[\d\W]*(?:[eT][-+:\d]+)?\W*")


def is_figure(cell: Cell) -> bool:
    """Whether a cell looks like a number or a date, as headings seldom do."""
    return not isinstance(cell, str) or (len(cell) < 60 and _FIGURE.fullmatch(cell) is not None)


def filled(row: Row) -> list[Cell]:
    return [cell for cell in row if not is_blank(cell)]


def count_named(head: Sequence[Row], options: ReadOptions) -> list[int]:
    """For each row, how many of the columns that the user named it holds."""
    named = named_columns(options)
    return [
        len(named.intersection(folded(cell) for cell in row if _may_be_heading(cell)))
        for row in head
    ]


def find_header(
    head: Sequence[Row], options: ReadOptions, title: str, row_word: str, numbers: Sequence[int]
) -> tuple[Row, int]:
    """The headings and the position of the first row below them. `head` has no empty row."""
    widths = [len(filled(row)) for row in head]
    if not any(widths):
        raise InputError(f"{title} is empty.")
    usual = median_high(widths[len(widths) // 2 :])
    wide = [position for position, width in enumerate(widths) if 2 * width > usual]
    if options.columns:
        has_figures = (p for p in range(wide[0]) if any(map(is_figure, head[p])))
        return options.columns, next(has_figures, wide[0])

    first_data = next((position for position in wide if _is_data(head[position])), len(head))
    matches = count_named(head[: first_data + 1], options)
    if max(matches) < len(named_columns(options)):  # The header may be below some export details.
        matches = count_named(head, options)
    candidates = [p for p in wide if p < len(matches) and (p < first_data or matches[p])]
    if not candidates:
        example = ", ".join(shown(cell) for cell in filled(head[first_data])[:3])
        raise InputError(
            f"{title} has no header: {row_word} {numbers[first_data]} starts with {example}, "
            "which look like data. Name the columns in order with --columns a,b,c."
        )
    if first_data == len(head):  # With no figures to go by, a fuller row is no better a header.
        header = max(candidates, key=matches.__getitem__)
    else:
        header = max(
            candidates, key=lambda p: (matches[p], not _is_data(head[p]), len(set(filled(head[p]))))
        )
    for position in range(header):
        if widths[position] >= max(widths[header], 3) and _is_data(head[position]):
            raise InputError(
                f"{title} has data on {row_word} {numbers[position]}, above its header on "
                f"{row_word} {numbers[header]}. Move the header up, or name the columns "
                "with --columns a,b,c."
            )
    return head[header], header + 1


def check_columns_option(options: ReadOptions, width: int, title: str) -> None:
    if options.columns and len(options.columns) != width:
        raise InputError(
            f"--columns names {len(options.columns)} columns, but {title} has {width}."
        )


def _may_be_heading(cell: Cell) -> bool:
    return not isinstance(cell, str) or 0 < len(cell) < 200


def _is_data(row: Row) -> bool:
    cells = filled(row)
    return 4 * sum(map(is_figure, cells)) >= len(cells)
