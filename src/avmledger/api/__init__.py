"""The Python API: the command line's workflows, with results as pandas frames."""

from avmledger.api.comparison import Comparison, compare
from avmledger.api.ledger import Ledger, run
from avmledger.api.results import Run

__all__ = ["Comparison", "Ledger", "Run", "compare", "run"]
