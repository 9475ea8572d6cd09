"""The command line. Each command parses, calls one workflow and prints.

Commands import their workflows when they run, so that --help and small audits start quickly.
"""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from avmledger.cli import audit, live, query, review
from avmledger.cli.commands import add_commands
from avmledger.version import VERSION

app = typer.Typer(
    help="Audit automated property valuation models, with every figure backed by a sealed ledger.",
    epilog="Start with: avmledger run --report report.html",
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # They would print users' data.
    context_settings={"help_option_names": ["-h", "--help"]},
)
add_commands(app, "Audit", audit.init, audit.run, audit.compare)
add_commands(app, "Review", query.runs, review.check, review.report, review.signoff, review.verify)
add_commands(app, "Look up", query.explain, query.sql, query.schema, query.export)
add_commands(app, "Intervals in use", live.value, live.settle, live.monitor)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"avmledger {VERSION}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", help="Show the release.", callback=_print_version)
    ] = False,
) -> None:
    pass


def main() -> None:
    # Fits run side by side on one thread each, so a pool of BLAS threads would only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for cycles often, and again at exit, would take a tenth of a small audit's time.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # Windows would otherwise expand % and * in a date format, a level or a query.
        app(prog_name="avmledger", windows_expand_args=False)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The outcome is settled and has been said.
        gc.freeze()
