"""The report on one run or several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from avmledger.ledger.reader import Reader
from avmledger.ledger.store import LedgerFile
from avmledger.report.evidence.seal import Sealer
from avmledger.report.keeping import keep_costly_views
from avmledger.report.page import Draft, draft
from avmledger.report.reported_run import MOST_GROUPS, ReportedRun
from avmledger.report.snapshot import Snapshot, sealed_snapshot

# These keep the page under 2 MB.
_MOST_IN_FULL = 3
_MOST_SUMMARISED = 50

# For a caller that reads the same findings, while the report still has them worked out.
Also = Callable[[Reader], object] | None


@dataclass(frozen=True)
class Written:
    run_ids: list[int]
    checkpoint: str  # The ledger as the report shows it.
    seal: str | None  # The checkpoint that covers the report itself.


def write_report(
    ledger: LedgerFile,
    run_ids: Sequence[int],
    path: Path,
    seal: str | None = None,
    also: Also = None,
) -> Written:
    """Report on the runs, or on the latest ones if none is named."""
    with sealed_snapshot(ledger) as snapshot:
        known = snapshot.run_ids(run_ids)
        page, sealer = draft_report(snapshot, known), Sealer(ledger, snapshot, seal)
        if also:
            also(snapshot)
    return Written(known, snapshot.checkpoint, page.write(path, sealer))


def draft_report(snapshot: Snapshot, run_ids: Sequence[int]) -> Draft:
    context = page_context(snapshot, run_ids, _MOST_IN_FULL, _MOST_SUMMARISED, MOST_GROUPS)
    return draft("audit", run_ids, snapshot, **context)


def page_context(
    snapshot: Snapshot,
    run_ids: Sequence[int],
    n_in_full: int,
    n_summarised: int,
    most_groups: int,
) -> dict[str, Any]:
    share_of_groups = most_groups // len(run_ids[:n_in_full])
    runs = [ReportedRun(snapshot, run_id, share_of_groups) for run_id in run_ids]
    keep_costly_views(snapshot, runs, n_in_full, n_summarised)
    return {
        "runs": runs,
        "summarised": runs[:n_summarised],
        "n_in_full": n_in_full,
        "ask": snapshot.ask,
    }
