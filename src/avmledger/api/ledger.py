"""A ledger, as a program sees it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avmledger.api import live
from avmledger.api.results import Run, write_report
from avmledger.errors import InputError
from avmledger.ledger.store import LedgerFile
from avmledger.listener import Listener
from avmledger.options.run import RunOptions
from avmledger.workflows.query import explain, export
from avmledger.workflows.query import sql as query
from avmledger.workflows.review import findings
from avmledger.workflows.run import run as run_workflow
from avmledger.workflows.run import summary
from avmledger.workflows.verify import verify

if TYPE_CHECKING:
    from pandas import DataFrame

PathLike = str | os.PathLike[str]


class Ledger:
    """A ledger file. It is opened only for the length of each call, so nothing needs closing."""

    def __init__(self, path: PathLike | None = None, listener: Listener | None = None) -> None:
        self.file = LedgerFile(LedgerFile(path).path.absolute(), listener)

    def __repr__(self) -> str:
        return f"Ledger({str(self.file.path)!r})"

    def run(self, data: "PathLike | DataFrame" = "ames", **options: Any) -> Run:
        """Audit and record one run. The options are those of `avmledger run`, as keywords."""
        given = RunOptions.given(options)
        if max(map(len, (given.model, given.method, given.valuation))) > 1:
            raise InputError("Several models, methods or valuations are several runs: use run_all.")
        return self.run_all(data, **options)[0]

    def run_all(self, data: "PathLike | DataFrame" = "ames", **options: Any) -> list[Run]:
        """One run for each model or valuation and each method, on the same splits."""
        recorded = run_workflow.run(data, RunOptions.given(options), self.file)
        return [Run(self.file, each.run_id, each.is_new) for each in recorded]

    def dry_run(self, data: "PathLike | DataFrame", **options: Any) -> dict[str, Any]:
        """How the data reads and what a run would store. Nothing is recorded."""
        audits = run_workflow.prepare(data, RunOptions.given(options), self.file)
        return summary.dry_run_summary(audits)

    def get_run(self, run_id: int | None = None) -> Run:
        """A recorded run: the latest, by default."""
        with self.file.read() as reader:
            return Run(self.file, reader.run_id(run_id), is_new=False)

    def runs(self) -> "DataFrame":
        """The runs, with their verdicts."""
        return query.frame(self.file, summary.RUNS_QUERY)

    def sql(self, sql: str, parameters: Any = None) -> "DataFrame":
        """One read-only query. `parameters` fill its ? or $name placeholders."""
        return query.frame(self.file, sql, parameters)

    def schema(self, name: str | None = None) -> "DataFrame":
        """The views or, given a name, that view's columns."""
        from pandas import DataFrame

        views = query.schema(self.file, name)
        return DataFrame(views[0]["columns"] if name else views)

    def explain(
        self, property_id: object, *, run: int | None = None, split: int | None = None
    ) -> dict[str, Any]:
        with self.file.read() as reader:
            return explain.explain(reader, str(property_id), run, split)

    def check(
        self,
        run: int | None = None,
        *,
        topic: str | Sequence[str] = (),
        regime: str | Sequence[str] = (),
        strict: bool = False,
    ) -> bool:
        """Whether no finding fails or, if `strict`, whether all hold."""
        topics, regimes = ([each] if isinstance(each, str) else each for each in (topic, regime))
        return bool(findings.check(self.file, run, topics, regimes, strict)["passed"])

    def value(
        self,
        data: "PathLike | DataFrame | None" = None,
        *,
        run: int | None = None,
        recalibrate: bool = False,
        model: Any = None,
        output: PathLike | None = None,
        **options: Any,
    ) -> "DataFrame":
        """Issue and seal intervals. The frame's `attrs` hold the counts and the checkpoint."""
        return live.value(self.file, data, run, recalibrate, model, output, options)

    def settle(
        self,
        data: "PathLike | DataFrame",
        *,
        run: int | None = None,
        max_age: int | None = None,
        correct: str | None = None,
        **options: Any,
    ) -> "DataFrame":
        """Record sale prices, and return the new ones with their outcomes. `max_age` is in days."""
        return live.settle(self.file, data, run, max_age, correct, options)

    def monitor(self, run: int | None = None) -> live.Monitor:
        """Realised coverage and the alarm, for the latest run that has issued intervals."""
        return live.monitor(self.file, run)

    def signoff(
        self, run: int | None = None, *, decision: str, reviewer: str | None = None, note: str = ""
    ) -> str:
        """Seal a reviewer's decision, and return the checkpoint."""
        return str(findings.sign_off(self.file, run, decision, reviewer, note)["checkpoint"])

    def report(self, path: PathLike, runs: Sequence[int] = ()) -> Path:
        """Write the HTML report on these runs: the latest, by default."""
        return write_report(self.file, runs, Path(path))

    def verify(
        self,
        checkpoint: str | None = None,
        *,
        report: PathLike | None = None,
        replay: bool = False,
        models: Sequence[Any] = (),
    ) -> verify.Verification:
        """The result is true if all is well. `models` are estimators of your own, for a replay."""
        result = verify.verify(self.file, [checkpoint] if checkpoint else [])
        if report is not None and result.ok:
            from avmledger.report.match import report_problems

            result.problems += report_problems(self.file, Path(report))
        if replay and result.ok:
            verify.add_replay(result, self.file, models)
        return result

    def export(self, folder: PathLike) -> dict[str, Any]:
        """Write the ledger as Parquet files, and return their manifest."""
        return export.export(self.file, Path(folder))


def run(
    data: "PathLike | DataFrame" = "ames", *, ledger: PathLike | None = None, **options: Any
) -> Run:
    """Audit a frame, a file or a reference dataset, and record the run in the ledger."""
    return Ledger(ledger).run(data, **options)
