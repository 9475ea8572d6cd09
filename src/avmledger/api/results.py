"""Recorded runs and comparisons. Each frame is read from the ledger when it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pandas import DataFrame

from avmledger.errors import InputError
from avmledger.ledger.judgement import keep_deciding_findings, keep_findings
from avmledger.ledger.overview import run_overview
from avmledger.ledger.reader import Reader, selection
from avmledger.ledger.store import LedgerFile
from avmledger.options.kinds import PathLike
from avmledger.options.ledger import ExplainOptions, ReportOptions
from avmledger.options.run import CompareOptions, RunOptions
from avmledger.workflows.query import explain, runs, sql
from avmledger.workflows.query.export import NARROWED
from avmledger.workflows.run import run
lazy from avmledger.workflows.compare.compare import compare


@dataclass(frozen=True, repr=False)
class Run:
    file: LedgerFile
    run_id: int
    is_new: bool  # False if the ledger already held an identical run.

    def __repr__(self) -> str:
        return f"<Run {self.run_id} in {self.file.path}>"

    @property
    def checkpoint(self) -> str:
        with self.file.read() as reader:
            return str(run_overview(reader, self.run_id)["checkpoint"])

    @property
    def name(self) -> str | None:
        """The supplier's name, or else its column. A fitted model has none."""
        with self.file.read() as reader:
            name: str | None = reader.last("runs", "name", run_id=self.run_id)
        return name

    @property
    def verdict(self) -> str:
        """holds, fails or unclear."""
        return str(self._judged("run_verdicts", "", keep_deciding_findings)["verdict"].item())

    @property
    def topic_verdicts(self) -> DataFrame:
        return self._judged("topic_verdicts", "is_binding desc, topic")

    @property
    def summary(self) -> DataFrame:
        return self._view("run_summary", "regime, metric")

    @property
    def split_metrics(self) -> DataFrame:
        return self._view("split_metrics", "split_no")

    @property
    def subgroup_metrics(self) -> DataFrame:
        return self._view("subgroup_metrics", "regime, subgroup_no")

    @property
    def findings(self) -> DataFrame:
        return self._judged("findings", "topic, regime, subgroup_no, statistic")

    @property
    def intervals(self) -> DataFrame:
        return self._view("intervals", "split_no, sale_no")

    @property
    def ratio_study(self) -> DataFrame:
        """For the split that the verdicts come from. Query the view for the others."""
        return self._view(NARROWED["ratio_study"], "subgroup_no, statistic")

    @property
    def equalization(self) -> DataFrame:
        """For supplied figures: each stratum's median ratio and equalization factor."""
        return self._view("equalization", "subgroup_no, stratum")

    @property
    def trimmed_sales(self) -> DataFrame:
        return self._view("trimmed_sales", "trim_no")

    @property
    def accuracy(self) -> DataFrame:
        """For supplied figures, as they were given. For a fitted model, split by split."""
        with self.file.read() as reader:
            is_supplied = reader.last("stored_runs", "model", run_id=self.run_id) == "supplied"
        keys = {"regime": "supplied"} if is_supplied else {}
        return self.sql(selection("accuracy", "split_no, subgroup_no", run_id=self.run_id, **keys))

    @property
    def cutoffs(self) -> DataFrame:
        return self._view("cutoffs", "measure, cutoff")

    @property
    def confidence_buckets(self) -> DataFrame:
        return self._view("confidence_buckets", "subgroup_no")

    @property
    def fsd_buckets(self) -> DataFrame:
        return self._view("fsd_buckets", "subgroup_no")

    @property
    def supplier_matches(self) -> DataFrame:
        return self._view("supplier_matches", "side desc, n_rows desc, outcome")

    @property
    def fair_lending(self) -> DataFrame:
        return self._view("fair_lending", "regime, measure, subgroup_no")

    def sql(self, query: str, parameters: Any = None) -> DataFrame:
        """A query over the whole ledger."""
        return sql.frame(self.file, query, parameters)

    def explain(self, property_id: str | int, split: int | None = None) -> dict[str, Any]:
        return explain.explain(ExplainOptions(property_id, run=self.run_id, split=split), self.file)

    def report(self, path: PathLike, force: bool = False) -> Path:
        runs.report(ReportOptions(path, [self.run_id], force=force), self.file)
        return Path(path)

    def _judged(
        self, view: str, order: str, keep: Callable[[Reader, list[int]], None] = keep_findings
    ) -> DataFrame:
        with self.file.read() as reader:
            keep(reader, [self.run_id])
            return reader.execute(selection(view, order, run_id=self.run_id)).df()

    def _view(self, name: str, order: str) -> DataFrame:
        return self.sql(selection(name, order, run_id=self.run_id))


@dataclass(frozen=True, repr=False)
class Comparison:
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
    def models(self) -> DataFrame:
        return self._view("model_comparison", "model_rank")

    @property
    def candidates(self) -> DataFrame:
        return self._view("candidates", "candidate_no")

    @property
    def cv_scores(self) -> DataFrame:
        return self._view("cv_scores", "candidate_no, fold")

    @property
    def cv_folds(self) -> DataFrame:
        return self._view("cv_folds", "sale_no")

    @property
    def test_valuations(self) -> DataFrame:
        return self._view("test_valuations", "model, sale_no")

    @property
    def anova(self) -> DataFrame:
        return self._view("anova", "scope")

    @property
    def pairwise_tests(self) -> DataFrame:
        return self._view("pairwise_tests", "model_rank, other_rank")

    def report(self, path: PathLike, force: bool = False) -> Path:
        runs.report_comparison(self.comparison_id, ReportOptions(path, force=force), self.file)
        return Path(path)

    def _view(self, name: str, order: str) -> DataFrame:
        return sql.frame(self.file, selection(name, order, comparison_id=self.comparison_id))


@dataclass(frozen=True)
class Monitor:
    run_id: int
    alarm: bool  # Whether one stands, for the whole or for any subgroup.
    coverage: float | None
    months: DataFrame = field(repr=False)
    subgroups: DataFrame = field(repr=False)
    streams: DataFrame = field(repr=False)  # Each CUSUM under the latest calibration.
    summary: dict[str, Any] = field(repr=False)  # All that `monitor --json` prints.


def all_runs(options: RunOptions, file: LedgerFile) -> list[Run]:
    return [Run(file, each.run_id, each.is_new) for each in run.run(options, file)]


def one_run(options: RunOptions, file: LedgerFile) -> Run:
    if max(map(len, (options.model, options.method, options.valuation, options.supplier))) > 1:
        raise InputError(
            "Several models, methods, valuations or suppliers are several runs: use run_all."
        )
    return all_runs(options, file)[0]


def comparison_of(options: CompareOptions, file: LedgerFile) -> Comparison:
    summary = compare(options, file)
    return Comparison(
        file=file,
        comparison_id=summary["comparison_id"],
        is_new=summary["is_new"],
        checkpoint=summary["checkpoint"],
        winner=summary["models"][0]["model"],
        params=summary["models"][0]["params"],
        conclusion=" ".join(summary["conclusion"]),
    )
