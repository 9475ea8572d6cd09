"""What a page is made of: queries with their rows, tables, figures and sections."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import dedent
from typing import Any

from avmledger.ledger.reader import Reader, Row
from avmledger.wording import NOTHING

# Draws an Altair chart for a width in pixels. It is called after the ledger is released.
Drawing = Callable[[int], Any]


@dataclass(frozen=True)
class Query:
    """Rows, and the SQL that is printed for them."""

    sql: str
    rows: list[Row]

    @property
    def n_in_all(self) -> int:
        """A query with a limit selects `count(*) over () as n_in_all`, so that the page says so."""
        return int(self.rows[0].get("n_in_all", len(self.rows))) if self.rows else 0


def ask(reader: Reader, sql: str) -> Query:
    """Run a query just as it will be printed. It needs a total order."""
    sql = dedent(sql).strip()
    return Query(sql, [{k: _steady(v) for k, v in row.items()} for row in reader.rows(sql)])


def _steady(value: Any) -> Any:
    """The last bits of a sum depend on the order of its terms, and must not reach the page."""
    return float(f"{value:.12g}") if isinstance(value, float) else value


@dataclass(frozen=True)
class Column:
    heading: str
    fields: str  # The query's columns that `show` takes, with spaces between.
    show: Callable[..., str] = str
    style: str = "number"  # Or text, word (text that never wraps), code or verdict.

    def cell(self, row: Row) -> str:
        values = [row[field] for field in self.fields.split()]
        return NOTHING if all(value is None for value in values) else self.show(*values)


@dataclass(frozen=True)
class Figure:
    """A title, what to take from it, a chart, the table of its numbers and their SQL."""

    title: str
    sentence: str
    query: Query
    columns: Sequence[Column]
    chart: Drawing | None = None
    key: Sequence[tuple[str, str]] = ()  # Symbols of key.css, with their meanings.
    notes: Sequence[str] = ()
    is_folded: bool = False  # For a long table, which opens on a click and is not printed.


@dataclass(frozen=True)
class Section:
    title: str
    figures: Sequence[Figure | None] = ()
    paragraphs: Sequence[str] = ()
    points: Sequence[tuple[str, str]] = ()  # Each is a few words in bold, and what follows them.

    @property
    def shown_figures(self) -> list[Figure]:
        return [figure for figure in self.figures if figure and figure.query.rows]

    def __bool__(self) -> bool:
        return bool(self.shown_figures or self.points)
