"""The tables of a workbook, as its templates hand them over. Several runs share each sheet."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from jinja2 import pass_context
from jinja2.runtime import Context

from avmledger.ledger.reader import Row
from avmledger.listener import Listener
from avmledger.report.filters import Column
from avmledger.report.reported_run import ReportedRun
from avmledger.report.snapshot import Query, Snapshot, steady
from avmledger.report.workbook import cells
from avmledger.spreadsheets import Cell, Link, Sheet

_ROWS_AT_A_TIME = 10_000

Values = list[Any] | np.ndarray


@dataclass(frozen=True)
class Layout:
    """How the report's figures become sheets. Queries go by their names."""

    subtitle: str = ""
    labels: Mapping[int | None, str] = field(default_factory=dict)  # For several runs, by id.
    tabs: Mapping[str, str | None] = field(default_factory=dict)  # By query. None: no sheet.
    # Columns that replace the one with these fields.
    instead: Mapping[str, Sequence[Column]] = field(default_factory=dict)
    in_group_order: Sequence[str] = ()  # Queries that the page orders by what is worst.
    caution: Callable[[ReportedRun | None, str], str] = lambda run, query: ""
    first_section: str | None = None


@dataclass
class _Part:
    """What one run, or the runs side by side, put in a table."""

    run_id: int | None
    columns: Sequence[tuple[str, Values]]
    notes: list[str]
    caution: str = ""  # It goes above the table, if it is true of every part.

    @property
    def n_rows(self) -> int:
        return len(self.columns[0][1])

    def by_heading(self) -> dict[tuple[str, int], Values]:
        """A heading may come twice."""
        seen: Counter[str] = Counter()
        found = {}
        for heading, values in self.columns:
            found[heading, seen[heading]] = values
            seen[heading] += 1
        return found


@dataclass
class _Table:
    tab: str
    title: str
    section: str
    parts: dict[int | None, _Part] = field(default_factory=dict)
    formats: dict[str, str] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        return sum(part.n_rows for part in self.parts.values())


class Book:
    """templates/report/workbook/book.html fills it, and sets how figures are taken."""

    cell = Cell
    points = staticmethod(cells.points)
    verdict = staticmethod(cells.verdict)

    def __init__(self, snapshot: Snapshot, listener: Listener) -> None:
        self._snapshot, self._listener = snapshot, listener
        self._n_rows = self._n_written = 0
        self._layout = Layout()
        self._tables: dict[tuple[str, str], _Table] = {}
        self._place_of_contents = 0
        self._contents: tuple[str, list[str]] = ("", [])
        self._introduced: set[tuple[ReportedRun | None, str]] = set()

    def set_up(self, **layout: Any) -> None:
        self._layout = Layout(**layout)

    @pass_context
    def add_figure(
        self, figure: Context, sentence: Callable[[], str], notes: Callable[[], str]
    ) -> None:
        """A figure of the report, with all its rows. A chart's sentence is about the chart."""
        query: Query = figure["query"]
        tab = self._layout.tabs.get(query.name, figure["title"])
        if tab is None:
            return
        run, section, rows = figure.get("run"), figure.get("heading", ""), self._all_rows(query)
        if query.name in self._layout.in_group_order:
            rows = sorted(rows, key=_group_order)
        said = [] if "chart" in figure else cells.paragraphs(sentence())
        said += cells.paragraphs(notes())
        if (run, section) not in self._introduced:
            self._introduced.add((run, section))
            said += cells.paragraphs(figure.get("intro", ""))
        part = self.add_table(run, tab, figure["title"], section, rows, figure["columns"], said)
        part.caution = cells.plain(self._layout.caution(run, query.name))

    def add_table(
        self,
        run: ReportedRun | None,
        tab: str,
        title: str,
        section: str,
        rows: Sequence[Row],
        columns: Iterable[Column | None],
        notes: Iterable[str] = (),
    ) -> _Part:
        """Rows under columns that are declared as a figure's are."""
        shown = [
            each
            for column in columns
            if column
            for each in self._layout.instead.get(column.fields, [column])
        ]
        filled = [each for column in shown for each in cells.sheet_columns(column, rows)]
        table = self._add(run, tab, title, section, filled, notes)
        return table.parts[run.run_id if run else None]

    def add_rows(
        self,
        run: ReportedRun | None,
        tab: str,
        title: str,
        section: str,
        headings: Sequence[str],
        rows: Sequence[Sequence[Any]],
        notes: Iterable[str] = (),
    ) -> None:
        """Rows of cells that are ready to write."""
        columns = [(name, [_plain(row[i]) for row in rows]) for i, name in enumerate(headings)]
        self._add(run, tab, title, section, columns, notes)

    def add_listing(
        self,
        run: ReportedRun,
        tab: str,
        title: str,
        section: str,
        columns: Iterable[tuple[str, np.ndarray, str | None] | None],
        notes: Iterable[str] = (),
    ) -> None:
        """Headings with their arrays and Excel's formats, for a table with a row for each sale."""
        given = [column for column in columns if column]
        table = self._add(run, tab, title, section, [column[:2] for column in given], notes)
        table.formats |= {heading: form for heading, _, form in given if form}

    def arrays(self, name: str, /, **parameters: object) -> dict[str, np.ndarray]:
        """The columns of a file in sql/queries/workbook, but for those that hold nothing."""
        found = self._snapshot.fetch_arrays(f"workbook/{name}", **parameters)
        return {
            column: values
            for column, values in found.items()
            if not (len(values) and np.ma.getmaskarray(values).all())
        }

    def add_contents(self, title: str, headings: list[str]) -> None:
        """Here goes a list of the sheets that follow, by section, name, title and rows."""
        self._place_of_contents, self._contents = len(self._tables), (title, headings)

    def sheets(self) -> list[Sheet]:
        sections = list(dict.fromkeys(table.section for table in self._tables.values()))
        sections[1:] = sorted(sections[1:], key=lambda name: name != self._layout.first_section)
        tables = sorted(self._tables.values(), key=lambda table: sections.index(table.section))
        self._n_rows = sum(table.n_rows for table in tables)
        sheets, seen = [], Counter[str]()
        for table in tables:
            seen[table.tab] += 1
            number = f" ({seen[table.tab]})" if seen[table.tab] > 1 else ""
            sheets.append(self._sheet(table, table.tab + number))
        listed = [
            [table.section, Link(sheet.name), table.title, Cell(table.n_rows, "#,##0")]
            for table, sheet in zip(tables, sheets, strict=True)
        ][self._place_of_contents :]
        title, headings = self._contents
        contents = Sheet(
            title, headings, listed, title=title, subtitle=cells.plain(self._layout.subtitle)
        )
        sheets.insert(self._place_of_contents, contents)
        return sheets

    def _all_rows(self, query: Query) -> list[Row]:
        """A query that is cut counts its rows in `n_in_all`, and ends with its limit."""
        if query.rows[0].get("n_in_all", 0) <= len(query.rows):
            return query.rows
        uncut, _, limit = query.sql.rpartition("\n")
        assert limit.startswith("limit "), f"{query.name} does not end with its limit."
        return list(steady(self._snapshot.rows(uncut)))

    def _add(
        self,
        run: ReportedRun | None,
        tab: str,
        title: str,
        section: str,
        columns: Sequence[tuple[str, Values]],
        notes: Iterable[str],
    ) -> _Table:
        tab, title, section = map(cells.plain, (tab, title, section))
        table = self._tables.setdefault((tab, title), _Table(tab, title, section))
        run_id = run.run_id if run else None
        texts = [text for note in notes if note and (text := cells.plain(note))]
        table.parts[run_id] = _Part(run_id, columns, texts)
        return table

    def _sheet(self, table: _Table, name: str) -> Sheet:
        parts = list(table.parts.values())
        keys = list(dict.fromkeys(key for part in parts for key in part.by_heading()))
        names_runs = parts[0].run_id in self._layout.labels
        subtitle = cells.plain(self._layout.subtitle)
        if (caution := parts[0].caution) and all(part.caution == caution for part in parts):
            subtitle = f"{caution} {subtitle}"
        return Sheet(
            name,
            ["Run"] * names_runs + [heading for heading, _ in keys],
            (row for part in parts for row in self._rows(part, keys)),
            table.formats,
            table.title,
            subtitle,
            _notes(parts, names_runs),
        )

    def _rows(self, part: _Part, keys: list[tuple[str, int]]) -> Iterator[Sequence[Any]]:
        columns, label = part.by_heading(), cells.plain(self._layout.labels.get(part.run_id))
        for start in range(0, part.n_rows, _ROWS_AT_A_TIME):
            n_rows = min(_ROWS_AT_A_TIME, part.n_rows - start)
            span, blank = slice(start, start + n_rows), [None] * n_rows
            batch = [_listed(columns[key][span]) if key in columns else blank for key in keys]
            yield from zip(*([[label] * n_rows] if label else []), *batch, strict=True)
            self._n_written += n_rows
            self._listener.progress("Writing rows", self._n_written, self._n_rows)


def _group_order(row: Row) -> tuple[bool, str, str]:
    return row["dimension"] != "all", row["dimension"].casefold(), row["subgroup"]


def _plain(cell: Any) -> Any:
    return cell._replace(value=_plain(cell.value)) if isinstance(cell, Cell) else cells.plain(cell)


def _listed(values: Values) -> list[Any]:
    return values.tolist() if isinstance(values, np.ndarray) else values


def _notes(parts: list[_Part], names_runs: bool) -> list[str]:
    """What is not true of every run in the table names its run."""
    said = [(part.run_id, [*filter(None, [part.caution]), *part.notes]) for part in parts]
    counts = Counter(note for _, notes in said for note in set(notes))
    notes = (
        f"Run {run_id}: {note}" if names_runs and counts[note] < len(parts) else note
        for run_id, own in said
        for note in own
    )
    return list(dict.fromkeys(notes))
