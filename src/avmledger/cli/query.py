"""`avmledger sql`, `schema`, `runs` and `export`: ways to look at the ledger."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import click

from avmledger.cli import options as o
from avmledger.cli.session import print_json, session
from avmledger.cli.text import say, table
from avmledger.errors import InputError
from avmledger.wording import counted, nearest, promised

FORMATS = ("table", "csv", "json", "parquet")
_MOST_TABLE_ROWS = 1000


@click.command()
@click.argument("query", required=False)
@o.one("-f --file", "FILE", "Read the query from a file.", type=o.PATH)
@o.one("--format form", "NAME", "table, csv, json or parquet.  [default: by -o, or table]")
@o.one("-o --output", "FILE", "Write the result here.", type=o.PATH)
@o.everywhere
def sql(
    query: str | None,
    file: Path | None,
    form: str | None,
    output: Path | None,
    ledger: Path | None,
    json: bool,
) -> None:
    """Run a read-only SQL query.

    A QUERY of - is read from stdin. `avmledger schema` lists the views.

    \b
      avmledger sql "select * from findings where verdict = 'fails'"
    """
    with session(ledger) as store:
        from avmledger.outputs import replacing
        from avmledger.workflows.query import sql as workflow

        text = _query_text(query, file)
        suffix = output.suffix.lower().lstrip(".") if output else ""
        form = form or (
            "json" if json else suffix if suffix in FORMATS else "csv" if output else "table"
        )
        if form not in FORMATS:
            raise InputError(f"There is no format '{form}': {nearest(form, FORMATS)}")
        if output is None:
            if form == "parquet":
                raise InputError("--format parquet needs -o, the file to write.")
            workflow.stream(store, text, partial(_write, form, sys.stdout))
            return
        workflow.check_writable(store, output, file)
        if form == "parquet":
            workflow.to_parquet(store, text, output)
            return
        with replacing(output) as draft, draft.open("w", encoding="utf-8", newline="") as out:
            workflow.stream(store, text, partial(_write, form, out))


@click.command()
@click.argument("name", required=False)
@o.everywhere
def schema(name: str | None, ledger: Path | None, json: bool) -> None:
    """List the views, or one view's columns, with their meanings."""
    with session(ledger) as store:
        from avmledger.workflows.query import sql as workflow

        views = workflow.schema(store, name)
        if json:
            print_json(views[0] if name else views)
        elif name is None:
            rows = [(view["name"], view["meaning"].split(". ")[0].rstrip(".")) for view in views]
            print(table(("view", "holds"), rows, indent=""))
        else:
            say(f"{views[0]['name']}: {views[0]['meaning']}", "")
            columns = [(c["name"], c["type"], c["meaning"] or "") for c in views[0]["columns"]]
            print(table(("column", "type", "meaning"), columns))


@click.command()
@o.everywhere
def runs(ledger: Path | None, json: bool) -> None:
    """List the runs, with their verdicts."""
    with session(ledger) as store:
        from avmledger.workflows.run.summary import list_runs

        with store.read() as reader:
            found = list_runs(reader)
        if json:
            print_json(found)
            return
        rows = [
            (
                run["run_id"],
                f"{run['recorded_at']:%Y-%m-%d %H:%M}",
                run["dataset"],
                f"{run['n_sales']:,}",
                f"'{run['valuation']}'" if run["valuation"] else run["model"],
                run["method"],
                promised(run["level"]),
                run["verdict"],
                *(f"{run[name]:,}" for name in ("n_fails", "n_unclear", "n_holds")),
                run["signoff"] or "",
            )
            for run in found
        ]
        header = (
            "run",
            "recorded (UTC)",
            "dataset",
            "sales",
            "model",
            "method",
            "level",
            "verdict",
        )
        print(table((*header, "fail", "unclear", "hold", "sign-off"), rows, indent=""))


@click.command()
@click.argument("folder", type=o.PATH)
@o.everywhere
def export(folder: Path, ledger: Path | None, json: bool) -> None:
    """Write the ledger as Parquet, with a manifest."""
    with session(ledger) as store:
        from avmledger.workflows.query import export as workflow

        manifest = workflow.export(store, folder)
        if json:
            print_json(manifest)
            return
        say(
            f"Wrote {counted(len(manifest['files']), 'Parquet file')} and a manifest to {folder}.",
            f"Checkpoint: {manifest['checkpoint']}",
        )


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
    from avmledger.outputs import write_csv, write_json_rows

    if form == "csv":
        write_csv(out, names, rows)
    elif form == "json":
        write_json_rows(out, names, rows)
    else:
        shown = [[_cell(value) for value in row] for row in islice(rows, _MOST_TABLE_ROWS)]
        print(table(names, shown, indent=""), file=out)
        if next(rows, None) is not None:
            print(f"Only {_MOST_TABLE_ROWS:,} rows are shown: --format csv gives all.", file=out)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{round(value, 4) if abs(value) >= 0.01 else float(f'{value:.4g}'):.15g}"
    return (
        "NULL" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    )
