"""Audit automated property valuation models, with every figure backed by a sealed ledger."""

from typing import TYPE_CHECKING, Any

from avmledger.errors import AvmledgerError, InputError, LedgerError
from avmledger.version import VERSION

if TYPE_CHECKING:
    from avmledger.api import Comparison, Ledger, Run, compare, init, run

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


def __getattr__(name: str) -> Any:
    # The API needs pandas, which takes longer to import than a small audit takes to run.
    if name in __all__:
        from importlib import import_module

        return getattr(import_module("avmledger.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
