"""`avmledger report`."""

from pathlib import Path

import click

from avmledger.cli import options as o
from avmledger.cli.session import print_json, session
from avmledger.cli.text import say


@click.command()
@click.argument("runs", metavar="[RUN]...", type=int, nargs=-1)
@o.one(
    "-o --output",
    "FILE",
    "The file to write.",
    type=o.PATH,
    default="report.html",
    show_default=True,
)
@o.everywhere
def report(runs: tuple[int, ...], output: Path, ledger: Path | None, json: bool) -> None:
    """Write one self-contained HTML report. Several runs are set side by side."""
    with session(ledger) as store:
        from avmledger.report.write import write_report
        from avmledger.workflows.query.sql import check_writable

        check_writable(store, output)
        written = write_report(store, runs, output)
        if json:
            print_json({"path": output.resolve(), **vars(written)})
        else:
            say(f"Report: {output.resolve()}", f"Checkpoint: {written.checkpoint}")
