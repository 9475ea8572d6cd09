"""The report on a comparison."""

from functools import partial
from pathlib import Path

from avmledger.errors import InputError
from avmledger.ledger.store import LedgerFile
from avmledger.report.evidence.seal import Sealer
from avmledger.report.page import Draft, draft
from avmledger.report.snapshot import Snapshot, sealed_snapshot


def write_comparison(
    ledger: LedgerFile, comparison_id: int, path: Path, seal: str | None = None
) -> None:
    with sealed_snapshot(ledger) as snapshot:
        page, sealer = draft_comparison(snapshot, comparison_id), Sealer(ledger, snapshot, seal)
    page.write(path, sealer)


def draft_comparison(snapshot: Snapshot, comparison_id: int) -> Draft:
    ask = partial(snapshot.ask, comparison_id=comparison_id)
    found = ask("comparison/overview").rows
    if not found:
        raise InputError(f"There is no comparison {comparison_id} in {snapshot.path}.")
    comparison = found[0] | {
        "models": ask("comparison/models").rows,
        "pairwise_tests": ask("comparison/pairs").rows,
    }
    return draft("comparison", [comparison_id], snapshot, ask=ask, comparison=comparison)
