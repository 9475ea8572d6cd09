"""`avmledger value`, `settle`, `correct` and `monitor`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from avmledger.cli.review import Listing
from avmledger.cli.session import FAILED, Session
from avmledger.errors import InputError
from avmledger.options.base import Help, Options
from avmledger.options.kinds import Whole
from avmledger.options.ledger import RunArgument
from avmledger.options.live import CorrectOptions, SettleOptions, ValueOptions
lazy from avmledger.workflows.live import correct as correct_workflow
lazy from avmledger.workflows.live import monitor as monitor_workflow
lazy from avmledger.workflows.live import settle as settle_workflow
lazy from avmledger.workflows.live import value as value_workflow
lazy from avmledger.workflows.live.output import as_rows

_MOST_SHOWN = 15


@dataclass(frozen=True, kw_only=True)
class MonitorOptions(Options):
    run: RunArgument = None
    # As `value` and `settle` take it.
    run_option: Annotated[Whole, Help("N", "", flags=("--run",), is_hidden=True)] = None


def value(session: Session, options: ValueOptions) -> None:
    """Value properties, and seal each interval before its sale.

    avmledger value listings.csv --run 1 -o intervals.csv
    avmledger value listings.csv --recalibrate --below loan
    """
    valued = value_workflow.value(options, session.ledger_to_record_in())
    result, output = valued.summary, options.output and Path(options.output).resolve()
    if not output:
        rows = as_rows(valued.intervals, None if session.json else _MOST_SHOWN)
        result |= {"valuations": [dict(zip(valued.intervals, row, strict=True)) for row in rows]}
    session.show("live/value", result, output=output, recalibrate=options.recalibrate)


def settle(session: Session, options: SettleOptions) -> None:
    """Record sale prices, and score their intervals."""
    settled = settle_workflow.settle(options, session.ledger_to_record_in())
    session.show("live/settle", settled, most=_MOST_SHOWN)


def correct(session: Session, options: CorrectOptions) -> None:
    """Withdraw intervals or sales that were recorded by mistake, or redate valuations.

    avmledger correct 7 --withdraw --reason "last year's file"
    avmledger correct 7 --date 2026-03-01 --reason "typed 2062"
    """
    session.show("live/correct", correct_workflow.correct(options, session.ledger_to_record_in()))


def monitor(session: Session, options: MonitorOptions, listing: Listing) -> None:
    """Watch issued intervals, and exit 1 on an alarm."""
    if None not in (options.run, options.run_option):
        raise InputError("Name the run once: as RUN, or with --run.")
    run_id = options.run_option if options.run is None else options.run
    found = monitor_workflow.monitor(session.ledger, run_id)
    session.exit_code = FAILED if found["alarm"] else 0
    shown = monitor_workflow.nearest_to_alarm(found, None if listing.all else _MOST_SHOWN)
    session.show("live/monitor", found, shown=shown)
