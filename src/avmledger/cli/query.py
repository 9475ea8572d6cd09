"""`avmledger runs`, `explain`, `sql`, `schema` and `export`: ways to look at the ledger."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Annotated, Any

from avmledger.cli.session import Session
from avmledger.errors import InputError
from avmledger.options.base import ForceOption, Help, Options
from avmledger.options.kinds import File, Output, Text
from avmledger.options.ledger import ExplainOptions
from avmledger.wording import query_cell
lazy from avmledger.cli.terminal import table
lazy from avmledger.outputs import FileType, replacing
lazy from avmledger.serialise import write_csv, write_json_rows
lazy from avmledger.workflows.output import check_writable
lazy from avmledger.workflows.query import explain as explain_workflow
lazy from avmledger.workflows.query import export as export_workflow
lazy from avmledger.workflows.query import schema as schema_workflow
lazy from avmledger.workflows.query import sql as sql_workflow
lazy from avmledger.workflows.query.runs import list_runs

ENDINGS = {
    "csv": (".csv", ".txt"),
    "json": (".json",),
    "parquet": (".parquet", ".pq"),
    "table": (".txt",),
    "xlsx": (".xlsx",),
}
FORMATS = tuple(ENDINGS)
_MOST_TABLE_ROWS = 1000


@dataclass(frozen=True, kw_only=True)
class SqlOptions(ForceOption):
    query: Annotated[Text, Help("QUERY", "The query, or - for stdin.", is_argument=True)] = None
    file: Annotated[File, Help("FILE", "Read the query from here.", flags=("-f", "--file"))] = None
    format: Annotated[
        Text,
        Help("NAME", "table, csv, json, parquet or xlsx. By default, as -o ends.", choices=FORMATS),
    ] = None
    output: Annotated[Output, Help("FILE", "Write the result here.", flags=("-o", "--output"))] = (
        None
    )


@dataclass(frozen=True, kw_only=True)
class SchemaOptions(Options):
    name: Annotated[Text, Help("NAME", "A view. By default, all.", is_argument=True)] = None


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Options):
    folder: Annotated[File, Help("FOLDER", "A new or empty folder.", is_argument=True)]


def runs(session: Session) -> None:
    """List the runs, with their verdicts."""
    session.show("runs", list_runs(session.ledger))


def explain(session: Session, options: ExplainOptions) -> None:
    """Show one property's history or, with --split, one interval from features to verdict."""
    session.show(
        "explain/property", explain_workflow.explain(options, session.ledger), split=options.split
    )


def sql(session: Session, options: SqlOptions) -> None:
    """Run a read-only SQL query. `avmledger schema` lists the views.

    avmledger sql "select * from run_verdicts"
    """
    text = _query_text(options.query, Path(options.file) if options.file else None)
    form = options.format or ("json" if session.json else None)
    if not options.output:
        if form in ("parquet", "xlsx"):
            raise InputError(f"--format {form} needs -o, the file to write.")
        sql_workflow.stream(session.ledger, text, partial(_write, form or "table", sys.stdout))
        return
    output = Path(options.output)
    forms = [form] if form else FORMATS
    suited = FileType(tuple(dict.fromkeys(end for each in forms for end in ENDINGS[each])))
    check_writable(session.ledger, output, suited, options)
    form = next((each for each in forms if output.suffix.lower() in ENDINGS[each]), forms[0])
    if form == "parquet":
        sql_workflow.to_parquet(session.ledger, text, output)
        return
    if form == "xlsx":
        sql_workflow.to_workbook(session.ledger, text, output)
        return
    with replacing(output) as draft, draft.open("w", encoding="utf-8", newline="") as out:
        sql_workflow.stream(session.ledger, text, partial(_write, form, out))


def schema(session: Session, options: SchemaOptions) -> None:
    """List the views, or one view's columns, with their meanings."""
    views = schema_workflow.schema(session.ledger, options.name)
    session.show("schema", views[0] if options.name else views)


def export(session: Session, options: ExportOptions) -> None:
    """Write the ledger as Parquet, with a manifest."""
    folder = Path(options.folder or "")
    session.show("export", export_workflow.export(session.ledger, folder), folder=folder)


def _query_text(query: str | None, file: Path | None) -> str:
    if (query is None) == (file is None):
        raise InputError("Give one query: as an argument, with -f FILE, or as - for stdin.")
    if file is None:
        return sys.stdin.read() if query == "-" else str(query)
    try:
        return file.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{file} cannot be read as UTF-8 text: {error}.") from error


def _write(form: str, out: IO[str], names: list[str], rows: Iterator[Sequence[Any]]) -> None:
    if form == "csv":
        write_csv(out, names, rows)
    elif form == "json":
        write_json_rows(out, names, rows)
    else:
        shown = [[query_cell(value) for value in row] for row in islice(rows, _MOST_TABLE_ROWS)]
        print(table([names, *shown]), file=out)
        if next(rows, None) is not None:
            print(f"Only {_MOST_TABLE_ROWS:,} rows are shown: --format csv gives all.", file=out)
