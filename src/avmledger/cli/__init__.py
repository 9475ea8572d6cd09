"""The command line. Each command parses, calls one workflow and prints.

Commands import their workflows when they run, so that --help and small audits start quickly.
"""

import gc
import os

import typer

from avmledger import __version__
from avmledger.cli import explain, findings, query, run, verify

app = typer.Typer(
    help="Audit automated property valuation models, with every figure backed by a sealed ledger.",
    epilog="Start with: avmledger run --report report.html",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    run.run,
    query.runs,
    findings.check,
    explain.explain,
    query.sql,
    query.schema,
    verify.verify,
    findings.signoff,
    query.export,
):
    app.command()(command)
for _module, _names in (
    ("report", "report"),
    ("compare", "compare"),
    ("live", "value settle monitor"),
):
    if os.path.exists(f"{__path__[0]}/{_module}.py"):  # noqa: PTH110
        for _name in _names.split():
            app.command()(getattr(__import__(f"avmledger.cli.{_module}", fromlist=["_"]), _name))


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"avmledger {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass


def main() -> None:
    # Fits run side by side on one thread each, so a pool of BLAS threads would only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A command is over too soon to need its cycles collected, and collecting takes a tenth of it.
    gc.set_threshold(100_000)
    app(prog_name="avmledger")
