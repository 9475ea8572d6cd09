"""A table to be written, whatever the file's format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Cell(NamedTuple):
    """A value that is not shown as the rest of its column is."""

    value: Any
    format: str | None = None  # Excel's.
    style: str | None = None  # A key of styles.STYLES.


class Link(NamedTuple):
    """The name of another sheet, which leads to it."""

    sheet: str


@dataclass(frozen=True)
class Sheet:
    name: str
    headings: Sequence[str]
    rows: Iterable[Sequence[Any]]  # Read once.
    formats: Mapping[str, str] = field(default_factory=dict)  # Excel's, by heading.
    title: str = ""  # With none, the headings are the first row.
    subtitle: str = ""
    notes: Sequence[str] = ()
