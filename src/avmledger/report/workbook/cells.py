"""A report's columns as a sheet's cells: the whole number, in the format that the page prints.

A column says only how to print its fields. So the printed text is read back, and wherever it shows
a field's number, that number takes the text's place.
"""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from markupsafe import Markup

from avmledger.ledger.reader import Row
from avmledger.report.filters import Column
from avmledger.spreadsheets import Cell
from avmledger.wording import NOTHING

_PRINTED = re.compile(
    r"(?P<sign>[<+−-]?)(?P<whole>[\d,]+)(?P<decimals>\.\d+)?(?P<percent>%?)(?P<unit> [a-z]+)?"
)
_BLOCK_END = re.compile(r"</(?:p|li|dd|div|h\d)>")
_FOLDED_SQL = re.compile(r'<details class="sql".*?</details>', re.DOTALL)
_LEAD = re.compile(r".*?<(b|strong|dt)>(.*?)</\1>(.*)", re.DOTALL)


def plain(text: Any) -> Any:
    return text.striptags() if isinstance(text, Markup) else text


def paragraphs(html: str) -> list[str]:
    return [text for block in _blocks(html) if (text := plain(Markup(block)))]


def points(html: str) -> list[tuple[str, str]]:
    """Each paragraph's words in bold, and the rest."""
    found = [
        lead.group(2, 3) if (lead := _LEAD.match(block)) else ("", block) for block in _blocks(html)
    ]
    texts = [(plain(Markup(lead)).rstrip("."), plain(Markup(rest))) for lead, rest in found]
    return [pair for pair in texts if any(pair)]


def _blocks(html: str) -> list[str]:
    return _BLOCK_END.split(_FOLDED_SQL.sub("", html))


def sheet_columns(column: Column, rows: Sequence[Row]) -> Iterator[tuple[str, list[Any]]]:
    """Headings with their cells. A range, such as `3 to 5`, takes two columns."""
    heading, cells = plain(column.heading), [_cells(column, row) for row in rows]
    if all(len(each) == 1 for each in cells):
        yield heading, [only for (only,) in cells]
        return
    yield f"{heading}, from", [each[0] for each in cells]
    yield f"{heading}, to", [each[1] if each[1:] else None for each in cells]


def _cells(column: Column, row: Row) -> list[Any]:
    values = [row[field] for field in column.fields.split()]
    text = plain(column.cell(row))
    if text == NOTHING:
        return [None]
    if column.style == "verdict":
        return [verdict(text)]
    if len(values) == 1 and isinstance(values[0], date):
        return values
    if column.style != "number":
        return [text]
    numbers = [value for value in values if type(value) in (int, float)]
    ends = text.split(" to ")
    if len(ends) == len(numbers) == 2:
        return [*map(_number, ends, numbers, strict=False)]
    for end, words in enumerate(("at least ", "at most ")):
        if text.startswith(words) and len(numbers) == 1:
            limit = _number(text.removeprefix(words), numbers[0])
            return [None, limit] if end else [limit, None]
    shown = (_number(text, number) for number in numbers)
    return [next((cell for cell in shown if isinstance(cell, Cell)), text)]


def verdict(word: str | None) -> Cell:
    return Cell(word, style=word if word in ("fails", "unclear", "holds") else None)


def _number(text: str, value: float) -> Cell | str:
    """The value in the format of the text, provided that the text is that value, rounded."""
    printed = _PRINTED.fullmatch(text)
    if printed is None or not math.isfinite(value):
        return text
    sign, whole, decimals, percent, unit = printed.groups("")
    digits = f"{'#,##0' if ',' in whole else '0'}{re.sub('[0-9]', '0', decimals)}{percent}"
    form = f'{digits}"{unit}"' if unit else digits
    size = float(whole.replace(",", "") + decimals) * (-1 if sign in ("-", "−") else 1)
    if sign == "<":
        is_under = not percent and value < size
        return Cell(value, f'[<{size}]"{text}";{form}') if is_under else text
    if sign == "+":
        form = f"+{form};-{form};{form}"
    rounding = 0.5001 * 10 ** -max(len(decimals) - 1, 0)
    # With no percent sign, a share may be printed in points.
    for scale, stored in [(100, value)] if percent else [(1, value), (100, value * 100)]:
        if abs(value * scale - size) <= rounding:
            return Cell(stored, form)
    return text
