"""A ledger, as a program sees it. Keywords are the options of the command of the same name."""

from pathlib import Path
from typing import Any

from pandas import DataFrame

from avmledger.api.choosing import Cascade, Diff
from avmledger.api.keywords import method_takes
from avmledger.api.results import Comparison, Monitor, Run, all_runs, comparison_of, one_run
from avmledger.ledger.queries import query_text
from avmledger.ledger.store import LedgerFile
from avmledger.listener import Listener
from avmledger.options.choosing import CascadeOptions, DiffOptions, SampleOptions
from avmledger.options.kinds import PathLike
from avmledger.options.ledger import (
    BrowseOptions,
    CheckOptions,
    ExplainOptions,
    ReportOptions,
    SignoffOptions,
    VerifyOptions,
)
from avmledger.options.live import CorrectOptions, SettleOptions, ValueOptions
from avmledger.options.run import CompareOptions, RunOptions
from avmledger.workflows.cascade import cascade
from avmledger.workflows.diff import diff
from avmledger.workflows.live import correct, monitor, settle, value
from avmledger.workflows.query import explain, export, runs, schema, sql
from avmledger.workflows.review import check, signoff
from avmledger.workflows.run import run
from avmledger.workflows.sample import sample
from avmledger.workflows.verify.verify import Verification, verify
lazy from avmledger.browse.server import Server


class Ledger:
    """A ledger file. It is opened only for the length of each call, so nothing needs closing."""

    def __init__(self, path: PathLike | None = None, listener: Listener | None = None) -> None:
        self.file = LedgerFile(LedgerFile(path).path.absolute(), listener)

    def __repr__(self) -> str:
        return f"Ledger({str(self.file.path)!r})"

    def __fspath__(self) -> str:
        return str(self.file.path)

    @method_takes(RunOptions)
    def run(self, options: RunOptions) -> Run:
        """Audit and record one run."""
        return one_run(options, self.file)

    @method_takes(RunOptions)
    def run_all(self, options: RunOptions) -> list[Run]:
        """One run for each model or valuation and each method, on the same splits."""
        return all_runs(options, self.file)

    @method_takes(RunOptions)
    def dry_run(self, options: RunOptions) -> dict[str, Any]:
        """How the data reads and what a run would store. Nothing is recorded."""
        return run.dry_run(options, self.file)

    @method_takes(CompareOptions)
    def compare(self, options: CompareOptions) -> Comparison:
        """Tune, test and record several models."""
        return comparison_of(options, self.file)

    def get_run(self, run_id: int | None = None) -> Run:
        """A recorded run: the latest, by default."""
        with self.file.read() as reader:
            return Run(self.file, reader.run_id(run_id), is_new=False)

    def runs(self) -> DataFrame:
        """The runs, with their verdicts."""
        return runs.runs_frame(self.file)

    def sql(self, query: str, parameters: Any = None) -> DataFrame:
        """One read-only query. `parameters` fill its ? or $name placeholders."""
        return sql.frame(self.file, query, parameters)

    def schema(self, name: str | None = None) -> DataFrame:
        """The views or, given a name, that view's columns."""
        views = schema.schema(self.file, name)
        return DataFrame(views[0]["columns"] if name else views)

    @method_takes(ExplainOptions)
    def explain(self, options: ExplainOptions) -> dict[str, Any]:
        return explain.explain(options, self.file)

    @method_takes(CheckOptions)
    def check(self, options: CheckOptions) -> bool:
        """Whether the verdict is `holds` and, if `strict`, no finding is unclear."""
        return check.check(options, self.file)["passed"]

    @method_takes(DiffOptions)
    def diff(self, options: DiffOptions) -> Diff:
        """What differs between two runs, and whether it is more than chance."""
        return Diff.of(diff.diff(options, self.file))

    @method_takes(CascadeOptions)
    def cascade(self, options: CascadeOptions) -> Cascade:
        """Rank the runs' suppliers in each cell, and seal the table."""
        return Cascade.of(cascade.cascade(options, self.file))

    @method_takes(SampleOptions)
    def sample(self, options: SampleOptions) -> DataFrame:
        """Draw and seal a sample. The frame's `attrs` hold the seed and the checkpoint."""
        summary = sample.sample(options, self.file)
        return _with_counts(DataFrame(summary.pop("sales")), summary)

    @method_takes(ValueOptions)
    def value(self, options: ValueOptions) -> DataFrame:
        """Issue and seal intervals. The frame's `attrs` hold the counts and the checkpoint."""
        valued = value.value(options, self.file)
        return _with_counts(DataFrame(valued.intervals), valued.summary)

    @method_takes(SettleOptions)
    def settle(self, options: SettleOptions) -> DataFrame:
        """Record sale prices, and return the new ones with their outcomes."""
        summary = settle.settle(options, self.file)
        del summary["not_scored"]  # The frame has them.
        return _with_counts(self.sql(query_text(settle.SETTLED, **summary)), summary)

    @method_takes(CorrectOptions)
    def correct(self, options: CorrectOptions) -> dict[str, Any]:
        """Withdraw what an entry recorded, or redate its valuations. Returns the counts."""
        return correct.correct(options, self.file)

    def monitor(self, run: int | None = None) -> Monitor:
        """Realised coverage and the alarm, for a run in alarm if none is named and there is one."""
        found = monitor.monitor(self.file, run)
        months, groups, streams = (DataFrame(found[n]) for n in ("months", "subgroups", "streams"))
        return Monitor(
            found["run_id"], found["alarm"], found["coverage"], months, groups, streams, found
        )

    @method_takes(SignoffOptions)
    def signoff(self, options: SignoffOptions) -> str:
        """Seal a reviewer's decision, and return the checkpoint."""
        return str(signoff.sign_off(options, self.file)["checkpoint"])

    @method_takes(ReportOptions)
    def report(self, options: ReportOptions) -> Path:
        """Write the report, as .html or .xlsx, on these runs: the latest, by default."""
        runs.report(options, self.file)
        return Path(options.path or "")

    @method_takes(BrowseOptions)
    def browse(self, options: BrowseOptions) -> Server:
        """Serve the pages in the background, at the result's `url`, until it is closed."""
        return Server(options, self.file)

    @method_takes(VerifyOptions)
    def verify(self, options: VerifyOptions) -> Verification:
        """The result is true if all is well. `models` are estimators of your own, for a replay."""
        return verify(options, self.file)

    def export(self, folder: PathLike) -> dict[str, Any]:
        """Write the ledger as Parquet files, and return their manifest."""
        return export.export(self.file, Path(folder))


def _with_counts(frame: DataFrame, summary: dict[str, Any]) -> DataFrame:
    frame.attrs.update(summary)
    return frame
