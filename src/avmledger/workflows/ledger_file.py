"""The ledger that a workflow is pointed at: the one thing that callers take from `ledger`."""

from avmledger.ledger.store import LedgerFile

__all__ = ["LedgerFile"]
