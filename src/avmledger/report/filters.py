"""The formats that only pages need, and a table's column."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from avmledger.ledger.reader import Row
from avmledger.wording import FORMATS, NOTHING

_FORMATS = {form.__name__: form for form in FORMATS}
_LONGEST_UNBROKEN = 34


@dataclass(frozen=True)
class Column:
    heading: str
    fields: str  # The query's columns that `show` takes, with spaces between.
    show: str | Callable[..., str] = str  # The name of a format in `wording`, or a macro.
    style: str = "number"  # Or text, word (text that never wraps), code or verdict.

    def cell(self, row: Row) -> str:
        values = [row[field] for field in self.fields.split()]
        show = _FORMATS[self.show] if isinstance(self.show, str) else self.show
        return NOTHING if all(value is None for value in values) else show(*values).strip()


def code(text: str) -> Markup:
    """An option must not wrap at its dashes, but a hash has to wrap on a phone."""
    style = "whole" if len(text) <= _LONGEST_UNBROKEN else "hash"
    return Markup('<code class="{}">{}</code>').format(style, text)


def with_commands(phrase: str) -> Markup:
    """A phrase with its `commands` set as code. It must hold none of the user's text."""
    return Markup().join(code(part) if i % 2 else part for i, part in enumerate(phrase.split("`")))


def mapped(items: Iterable[Any], phrase: Callable[..., str], *first: Any) -> list[str]:
    return [phrase(*first, item) for item in items]


def setting(value: Any) -> str:
    """A recorded setting. A list of numbers is a range."""
    if isinstance(value, list) and value:
        return (", " if isinstance(value[0], str) else " to ").join(map(setting, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


FILTERS: dict[str, Callable[..., Any]] = {
    "code": code,
    "from_json": json.loads,
    "mapped": mapped,
    "setting": setting,
    "with_commands": with_commands,
}
