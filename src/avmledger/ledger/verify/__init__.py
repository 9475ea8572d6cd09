"""Proof that a ledger is as it was sealed, and that its arithmetic is right."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    entry_no: int | None
    table: str
    detail: str

    def __str__(self) -> str:
        where = self.table if self.entry_no is None else f"entry {self.entry_no}, {self.table}"
        return f"{where}: {self.detail}"
