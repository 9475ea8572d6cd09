"""The report as a workbook: the page's own figures with all their rows, and lists of sales."""

import sys
from collections.abc import Sequence
from pathlib import Path

from avmledger.ledger.store import LedgerFile
from avmledger.outputs import file_hash
from avmledger.report.evidence.seal import Sealer
from avmledger.report.page import draft
from avmledger.report.snapshot import sealed_snapshot
from avmledger.report.workbook.book import Book
from avmledger.report.write import Also, Written, page_context
from avmledger.spreadsheets.xlsx import write_xlsx


def write_workbook(
    ledger: LedgerFile,
    run_ids: Sequence[int],
    path: Path,
    seal: str | None = None,
    also: Also = None,
) -> Written:
    """On the runs, or on the latest ones if none is named."""
    with sealed_snapshot(ledger) as snapshot:
        known = snapshot.run_ids(run_ids)
        book = Book(snapshot, ledger.listener)
        context = page_context(snapshot, known, len(known), len(known), sys.maxsize)
        draft("workbook/book", known, snapshot, book=book, **context)
        sealer = Sealer(ledger, snapshot, seal)
        if also:
            also(snapshot)
    write_xlsx(path, book.sheets(), footer=snapshot.checkpoint)
    sealed = sealer.seal(file_hash(path), "workbook") if path.is_file() else None
    return Written(known, snapshot.checkpoint, sealed)
