"""The rows of a live file that can be recorded, and an account of the others."""

import numpy as np

from avmledger.arrays import Flags, Ints
from avmledger.data.sales.exclusions import Account
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.ledger.digest import canonical_json
from avmledger.ledger.part import Part
from avmledger.ledger.reader import Row


class UsableRows:
    """Only a row with an id can ever be matched, so those without one are left out at once."""

    def __init__(self, read: Sales) -> None:
        assert read.property_ids is not None
        self.read = read
        self._ids = read.property_ids
        earlier = zip(read.excluded_rows.tolist(), read.exclusion_reasons, strict=True)
        self._account = Account(read.source_rows, dict(earlier))
        self.exclude(np.equal(self._ids, np.array(None)), "no id")

    def set_aside(self, is_excluded: Flags, reason: str) -> None:
        """Leave out rows that are news even if no other is left."""
        self._account.exclude(is_excluded, reason)

    def exclude(self, is_excluded: Flags, reason: str) -> None:
        self.set_aside(is_excluded, reason)
        if not self._account.is_usable.any():
            raise InputError(
                f"Every row of {self.read.name} is left out: {self._account.summary()}."
            )

    @property
    def rows(self) -> Ints:
        return np.flatnonzero(self._account.is_usable)

    def keys(self) -> dict[str, np.ndarray]:
        return {"source_row": self.read.source_rows[self.rows], "property_id": self._ids[self.rows]}

    def excluded(self) -> list[Row]:
        rows, reasons = self._account.excluded()
        return [
            {"source_row": row, "reason": reason}
            for row, reason in zip(rows.tolist(), reasons, strict=True)
        ]

    def file_part(self, max_age_days: int | None = None) -> Part:
        n_rows = len(self.read) + len(self.read.excluded_rows)
        file = {
            "name": self.read.name,
            "sha256": self.read.sha256,
            "options": canonical_json(self.read.options.as_recorded()),
            "n_rows": n_rows,
            "n_excluded": n_rows - len(self.rows),
            "max_age_days": max_age_days,
        }
        return Part.of_rows("stored_live_files", [file])
