"""Audit automated property valuation models, with every figure backed by a sealed ledger."""

from avmledger.errors import AvmledgerError, InputError, LedgerError
from avmledger.version import VERSION

# The API needs pandas, which takes longer to import than a small audit takes to run.
lazy from avmledger.api import Comparison, Ledger, Run, compare, init, run

__version__ = VERSION
__all__ = [
    "AvmledgerError",
    "Comparison",
    "InputError",
    "Ledger",
    "LedgerError",
    "Run",
    "compare",
    "init",
    "run",
]
