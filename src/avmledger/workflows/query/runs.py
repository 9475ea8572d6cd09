"""`runs` and `report`: the recorded runs as a list, and as a page."""

from datetime import datetime
from pathlib import Path
from typing import TypedDict

from avmledger.ledger.reader import Row
from avmledger.ledger.row_types import Verdict
from avmledger.ledger.store import LedgerFile
from avmledger.options.ledger import ReportOptions
from avmledger.outputs import REPORT
from avmledger.workflows.output import check_writable

LISTING = "runs/listing"


class ListedRun(TypedDict):
    run_id: int
    dataset: str
    n_sales: int
    model: str
    method: str
    level: float
    recorded_at: datetime
    verdict: Verdict
    n_fails: int
    n_unclear: int
    n_holds: int
    signoff: str | None
    valuation: str | None
    name: str | None


def list_runs(ledger: LedgerFile) -> list[ListedRun]:
    with ledger.read() as reader:
        return reader.fetch(ListedRun, LISTING)


def report(options: ReportOptions, ledger: LedgerFile) -> Row:
    from avmledger.report.write import write_report

    path = Path(options.path or "")
    check_writable(ledger, path, REPORT, options)
    return {"path": path.resolve(), **vars(write_report(ledger, options.runs, path))}


def report_comparison(comparison_id: int, options: ReportOptions, ledger: LedgerFile) -> None:
    from avmledger.report.comparison import write_comparison

    path = Path(options.path or "")
    check_writable(ledger, path, REPORT, options)
    write_comparison(ledger, comparison_id, path)
