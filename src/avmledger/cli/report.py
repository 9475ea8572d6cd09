"""`avmledger report`."""

from pathlib import Path
from typing import Annotated

import typer

from avmledger.cli.session import JsonOption, LedgerOption, print_json, session
from avmledger.cli.text import say


def report(
    runs: Annotated[
        list[int] | None,
        typer.Argument(metavar="[RUN]...", help="The runs' numbers.  [default: the latest]"),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
    ] = Path("report.html"),
    ledger: LedgerOption = None,
    json: JsonOption = False,
) -> None:
    """Write one self-contained HTML report. Several runs are set side by side."""
    with session(ledger) as store:
        from avmledger.report.write import write_report
        from avmledger.workflows.query import check_writable

        check_writable(store, output)
        written = write_report(store, runs or (), output)
        if json:
            print_json({"path": output.resolve(), **vars(written)})
        else:
            say(f"Report: {output.resolve()}", f"Checkpoint: {written.checkpoint}")
