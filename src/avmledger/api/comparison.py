"""A comparison of models, with its views as frames."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avmledger.api.ledger import Ledger, PathLike
from avmledger.ledger.store import LedgerFile
from avmledger.options.run import CompareOptions
from avmledger.report.comparison_wording import conclusion
from avmledger.workflows.query import sql as query

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class Comparison:
    """Each frame is read from the ledger when it is asked for."""

    file: LedgerFile
    comparison_id: int  # What `run` takes as `tuned`.
    is_new: bool  # False if the ledger already held an identical comparison.
    checkpoint: str
    winner: str
    params: dict[str, Any]  # The winner's.
    conclusion: str

    def __repr__(self) -> str:
        return f"<Comparison {self.comparison_id} in {self.file.path}>"

    @property
    def models(self) -> "DataFrame":
        return self._view("model_comparison", "model_rank")

    @property
    def candidates(self) -> "DataFrame":
        return self._view("candidates", "candidate_no")

    @property
    def cv_scores(self) -> "DataFrame":
        return self._view("cv_scores", "candidate_no, fold")

    @property
    def cv_folds(self) -> "DataFrame":
        return self._view("cv_folds", "sale_no")

    @property
    def test_valuations(self) -> "DataFrame":
        return self._view("test_valuations", "model, sale_no")

    @property
    def anova(self) -> "DataFrame":
        return self._view("anova", "scope")

    @property
    def pairwise_tests(self) -> "DataFrame":
        return self._view("pairwise_tests", "model_rank, other_rank")

    def report(self, path: str | os.PathLike[str]) -> Path:
        from avmledger.report.comparison import write_comparison

        query.check_writable(self.file, Path(path))
        write_comparison(self.file, self.comparison_id, Path(path))
        return Path(path)

    def _view(self, name: str, order: str) -> "DataFrame":
        return query.frame(
            self.file,
            f"select * from {name} where comparison_id = {self.comparison_id} order by {order}",
        )


def compare(
    data: "PathLike | DataFrame" = "ames",
    *,
    ledger: PathLike | Ledger | None = None,
    **options: Any,
) -> Comparison:
    """Tune, test and record several models. The options are those of `avmledger compare`.

    `grid` is a TOML file, or a dict such as `{"knn": {"n_neighbors": [3, 5]}}`.
    """
    from avmledger.workflows.compare import compare as workflow

    file = (ledger if isinstance(ledger, Ledger) else Ledger(ledger)).file
    summary = workflow.compare(data, CompareOptions.given(options), file)
    winner = summary["models"][0]
    return Comparison(
        file=file,
        comparison_id=summary["comparison_id"],
        is_new=summary["is_new"],
        checkpoint=summary["checkpoint"],
        winner=winner["model"],
        params=winner["params"],
        conclusion=" ".join(conclusion(summary)),
    )
