"""`avmledger check`, `report`, `signoff` and `verify`."""

from dataclasses import dataclass
from typing import Annotated

from avmledger.cli.session import FAILED, Session
from avmledger.options.base import Help, Options
from avmledger.options.kinds import Flag
from avmledger.options.ledger import CheckOptions, ReportOptions, SignoffOptions, VerifyOptions


@dataclass(frozen=True, kw_only=True)
class Listing(Options):
    all: Annotated[Flag, Help("", "List every row, not only those that matter most.")] = False


def check(session: Session, options: CheckOptions, listing: Listing) -> None:
    """Print a run's findings, and exit 1 if any fails."""
    from avmledger.workflows.review import findings

    result = findings.check(options, session.ledger)
    session.exit_code = 0 if result["passed"] else FAILED
    session.show("check", result, strict=options.strict, show_all=listing.all)


def report(session: Session, options: ReportOptions) -> None:
    """Write one self-contained HTML report. Several runs are set side by side."""
    from avmledger.workflows.query import runs

    session.show("report", runs.report(options, session.ledger))


def signoff(session: Session, options: SignoffOptions) -> None:
    """Seal a reviewer's decision, with the findings as they stand."""
    from avmledger.workflows.review import findings

    session.show("signoff", findings.sign_off(options, session.ledger_to_record_in()))


def verify(session: Session, options: VerifyOptions) -> None:
    """Check the digests, the chain, the views and the arithmetic. Exit 1 on any problem."""
    from avmledger.workflows.verify import verify as workflow

    found = workflow.verify(options, session.ledger)
    session.exit_code = 0 if found.ok else FAILED
    result = {"ok": found.ok, **vars(found), "problems": [*map(vars, found.problems)]}
    session.show("verify", result, problems=found.problems, checkpoints=options.checkpoint)
