"""The command line. Each command parses, calls one workflow and prints.

Commands import their workflows when they run, so that --help and small audits start quickly.
"""

import gc
import io
import os
import signal
import sys

import click

from avmledger.cli import compare, explain, findings, live, query, report, run, verify
from avmledger.cli.session import INTERRUPTED
from avmledger.version import VERSION


@click.group(
    commands=[
        run.run,
        query.runs,
        findings.check,
        report.report,
        explain.explain,
        query.sql,
        query.schema,
        verify.verify,
        findings.signoff,
        compare.compare,
        live.value,
        live.settle,
        live.monitor,
        query.export,
    ],
    epilog="Start with: avmledger run --report report.html",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, message="%(prog)s %(version)s")
def app() -> None:
    """Audit automated property valuation models, with every figure backed by a sealed ledger."""


def main() -> None:
    # Fits run side by side on one thread each, so a pool of BLAS threads would only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for cycles often, and again at exit, would take a tenth of a small audit's time.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        sys.exit(app(prog_name="avmledger", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:  # click would exit 1, which here means that a check failed.
        sys.exit(INTERRUPTED)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The outcome is settled and has been said.
        gc.freeze()
