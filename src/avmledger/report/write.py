"""Writing a report to its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from avmledger.ledger.store import LedgerFile
from avmledger.outputs import replacing
from avmledger.report.audit_page import gather
from avmledger.report.snapshot import sealed_snapshot


@dataclass(frozen=True)
class Written:
    run_ids: list[int]
    checkpoint: str


def write_report(ledger: LedgerFile, run_ids: Sequence[int], path: Path) -> Written:
    """Report on the runs, or on the latest if none is named."""
    with sealed_snapshot(ledger) as snapshot:
        known = [snapshot.run_id(wanted) for wanted in dict.fromkeys(run_ids)]
        page = gather(snapshot, known or [snapshot.run_id()])
    write_page(page.render(), path)
    return Written(page.run_ids, page.checkpoint)


def write_page(html: str, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(html.encode())
