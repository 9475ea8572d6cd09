"""The command line. Each command parses, calls one workflow and prints.

Workflows are imported lazily, so that --help and small audits start quickly.
"""

from importlib import import_module
from typing import Annotated

import typer

from avmledger.cli.commands import Group, add_commands
from avmledger.version import VERSION

# Each panel of the help, with its commands as module.function.
_PANELS = {
    "Audit": "audit.init audit.run audit.compare",
    "Review": "query.runs review.check review.report review.signoff review.verify",
    "Choose": "choosing.diff choosing.cascade choosing.sample",
    "Look up": "review.browse query.explain query.sql query.schema query.export",
    "Intervals in use": "live.value live.settle live.correct live.monitor",
}


def new_app(first_word: str = "") -> typer.Typer:
    """With just the command that the word names, if it names one: declaring them all takes time."""
    app = typer.Typer(
        cls=Group,
        callback=_before_any_command,
        help="Audit automated property valuation models, with every figure backed by a sealed "
        "ledger.",
        epilog="Start with: avmledger run --report report.html",
        no_args_is_help=True,
        pretty_exceptions_enable=False,  # They would print users' data.
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    every = [(panel, *each.split(".")) for panel, line in _PANELS.items() for each in line.split()]
    for panel, module, name in [each for each in every if each[2] == first_word] or every:
        add_commands(app, panel, getattr(import_module(f"{__name__}.{module}"), name))
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"avmledger {VERSION}")
        raise typer.Exit


def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", help="Show the release.", callback=_print_version)
    ] = False,
) -> None:
    pass
