"""`runs` and `report`: the recorded runs as a list, and as a page or a workbook."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypedDict

lazy from pandas import DataFrame

from avmledger.ledger.judgement import keep_deciding_findings
from avmledger.ledger.queries import query_text
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.row_types import Verdict
from avmledger.ledger.store import LedgerFile
from avmledger.options.ledger import ReportOptions
from avmledger.outputs import REPORT, REPORT_OR_WORKBOOK
from avmledger.spreadsheets import is_workbook
from avmledger.workflows.output import check_writable
lazy from avmledger.report import write
lazy from avmledger.report.comparison import write_comparison
lazy from avmledger.report.workbook import write_workbook
lazy from avmledger.report.write import Also

_LISTING = "runs/listing"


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
    with _judged(ledger) as reader:
        return reader.fetch(ListedRun, _LISTING)


def runs_frame(ledger: LedgerFile) -> DataFrame:
    with _judged(ledger) as reader:
        return reader.execute(query_text(_LISTING)).df()


@contextmanager
def _judged(ledger: LedgerFile) -> Iterator[Reader]:
    with ledger.read() as reader:
        keep_deciding_findings(reader, reader.all_run_ids())
        yield reader


def report(options: ReportOptions, ledger: LedgerFile) -> Row:
    path = Path(options.path or "")
    check_writable(ledger, path, REPORT_OR_WORKBOOK, options)
    return {"path": path.resolve(), **write_report(ledger, options.runs, path, options.seal)}


def write_report(
    ledger: LedgerFile,
    run_ids: Sequence[int],
    path: Path,
    seal: str | None = None,
    also: Also = None,
) -> Row:
    """A page or a workbook, as the name ends."""
    if is_workbook(path):
        return vars(write_workbook(ledger, run_ids, path, seal, also))
    return vars(write.write_report(ledger, run_ids, path, seal, also))


def report_comparison(comparison_id: int, options: ReportOptions, ledger: LedgerFile) -> None:
    path = Path(options.path or "")
    check_writable(ledger, path, REPORT, options)
    write_comparison(ledger, comparison_id, path, options.seal)
