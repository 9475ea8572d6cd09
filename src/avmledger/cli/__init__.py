"""The command line. Each command parses, calls one workflow and prints.

Commands import their workflows when they run, so that --help and small audits start quickly.
"""

from typing import Annotated

import typer

from avmledger.cli import audit, choosing, live, query, review
from avmledger.cli.commands import Group, add_commands
from avmledger.version import VERSION

app = typer.Typer(
    cls=Group,
    help="Audit automated property valuation models, with every figure backed by a sealed ledger.",
    epilog="Start with: avmledger run --report report.html",
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # They would print users' data.
    context_settings={"help_option_names": ["-h", "--help"]},
)
add_commands(app, "Audit", audit.init, audit.run, audit.compare)
add_commands(app, "Review", query.runs, review.check, review.report, review.signoff, review.verify)
add_commands(app, "Choose", choosing.diff, choosing.cascade, choosing.sample)
add_commands(app, "Look up", review.browse, query.explain, query.sql, query.schema, query.export)
add_commands(app, "Intervals in use", live.value, live.settle, live.correct, live.monitor)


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
