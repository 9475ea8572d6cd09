"""Recording a report's digest in the ledger, in whatever format the report is."""

from avmledger.errors import InputError, LedgerError
from avmledger.ledger.definitions import FORMAT_VERSION
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.verify.chain import check_checkpoint
from avmledger.ledger.writer import user_name
from avmledger.report.snapshot import Snapshot
from avmledger.templating import phrases
from avmledger.version import VERSION

# Long enough for another command's read, but a notebook may hold the ledger all day.
_WAIT_SECONDS = 5


def seals_of(reader: Reader, sha256: str) -> list[Row]:
    return reader.select(Row, "reports", "entry_no", sha256=sha256)


class Sealer:
    """Made while the ledger is being read, and used once it is free.

    `when` is always, never, or None for wherever that is harmless.
    """

    def __init__(self, ledger: LedgerFile, snapshot: Snapshot, when: str | None = None) -> None:
        self._ledger, self._when, self._checkpoint = ledger, when, snapshot.checkpoint
        self._known = {row["sha256"]: row["checkpoint"] for row in snapshot.later_seals()}
        self._obstacle = None
        if snapshot.head_manifest["format"] < FORMAT_VERSION:
            self._obstacle = phrases.verify.older_format
        elif user_name() not in {entry["recorded_by"] for entry in snapshot.entries()}:
            self._obstacle = phrases.verify.not_your_ledger

    def seal(self, sha256: str, form: str) -> str | None:
        """The checkpoint that covers the report. The same report is sealed only once."""
        if sha256 in self._known or self._when == "never":
            return self._known.get(sha256)
        if self._when == "always":
            return self._append(sha256, form)
        try:
            if self._obstacle is None:
                return self._append(sha256, form, wait_seconds=_WAIT_SECONDS)
            reason = self._obstacle
        except (InputError, LedgerError) as error:
            reason = str(error)
        self._ledger.listener.remark(phrases.verify.not_sealed(reason))
        return None

    def _append(self, sha256: str, form: str, wait_seconds: float | None = None) -> str:
        with self._ledger.write(wait_seconds=wait_seconds) as writer:
            if list(check_checkpoint(writer.entries(), self._checkpoint)):
                raise LedgerError(f"{writer.path} was replaced while the report was being made.")
            for known in seals_of(writer, sha256):
                return str(known["checkpoint"])
            shown = int(self._checkpoint.partition(":")[0])
            row = {"sha256": sha256, "form": form, "shows_entry_no": shown, "release": VERSION}
            return writer.append("report", stamp([Part.of_rows("stored_reports", [row])]))
