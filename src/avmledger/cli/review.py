"""`avmledger check`, `report`, `browse`, `signoff` and `verify`."""

import sys
from dataclasses import dataclass
from typing import Annotated

from avmledger.cli.session import FAILED, UNCLEAR, Session
from avmledger.options.base import Help, Options
from avmledger.options.kinds import Flag
from avmledger.options.ledger import (
    BrowseOptions,
    CheckOptions,
    ReportOptions,
    SignoffOptions,
    VerifyOptions,
)
lazy from avmledger.browse.server import Server
lazy from avmledger.workflows.query import runs
lazy from avmledger.workflows.review import check as check_workflow
lazy from avmledger.workflows.review import signoff as signoff_workflow
lazy from avmledger.workflows.verify import verify as verify_workflow

_JUDGED = ("profile", "verdict", "topics", "unjudged")


@dataclass(frozen=True, kw_only=True)
class Listing(Options):
    all: Annotated[Flag, Help("", "List every row, not only those that matter most.")] = False


def check(session: Session, options: CheckOptions, listing: Listing) -> None:
    """Print a run's verdict. Exit 0 if it holds, 1 if it fails, and 4 if it is unclear."""
    result = check_workflow.check(options, session.ledger)
    if not result["passed"]:
        is_unclear = result["verdict"] == "unclear" and not options.strict
        session.exit_code = UNCLEAR if is_unclear else FAILED
    runs = result["runs"]
    result["runs"] = [{name: run[name] for name in ("run_id", *_JUDGED)} for run in runs]
    session.show("check", result, runs=runs, asked=options, show_all=listing.all)


def report(session: Session, options: ReportOptions) -> None:
    """Write a report: one HTML page, or a workbook. Several runs are set side by side."""
    session.show("report", runs.report(options, session.ledger))


def browse(session: Session, options: BrowseOptions) -> None:
    """Show the ledger in this machine's browser, read-only, until Ctrl-C."""
    with Server(options, session.ledger) as server:
        session.show("browse", {"url": server.url, "port": server.port}, path=session.ledger.path)
        sys.stdout.flush()
        server.wait()


def signoff(session: Session, options: SignoffOptions) -> None:
    """Seal a reviewer's decision, with the findings as they stand."""
    session.show("signoff", signoff_workflow.sign_off(options, session.ledger_to_record_in()))


def verify(session: Session, options: VerifyOptions) -> None:
    """Check the digests, the chain, the views and the arithmetic. Exit 1 on any problem."""
    found = verify_workflow.verify(options, session.ledger)
    session.exit_code = 0 if found.ok else FAILED if found.problems else UNCLEAR
    result = {"ok": found.ok, **vars(found), "problems": [*map(vars, found.problems)]}
    session.show("verify", result, problems=found.problems, checkpoints=options.checkpoint)
