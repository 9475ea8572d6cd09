"""The Python API: the command line's workflows, with results as pandas frames."""

from pathlib import Path

from avmledger.api.keywords import takes
from avmledger.api.ledger import Ledger
from avmledger.api.results import Comparison, Run, comparison_of, one_run
from avmledger.options.run import CompareOptions, InitOptions, RunOptions
from avmledger.workflows.init.init import write_plan

__all__ = ["Comparison", "Ledger", "Run", "compare", "init", "run"]


@takes(RunOptions)
def run(options: RunOptions) -> Run:
    """Audit a frame, a file, a plan or a reference dataset, and record the run in the ledger."""
    return one_run(options, Ledger(options.ledger).file)


@takes(CompareOptions)
def compare(options: CompareOptions) -> Comparison:
    """Tune, test and record several models.

    `grid` is a TOML file, or a dict such as `{"knn": {"n_neighbors": [3, 5]}}`.
    """
    return comparison_of(options, Ledger(options.ledger).file)


@takes(InitOptions)
def init(options: InitOptions) -> Path:
    """Write a commented plan for a file of sales, and return its path."""
    return write_plan(options)["path"]
