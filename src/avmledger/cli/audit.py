"""`avmledger init`, `run` and `compare`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from avmledger.cli.session import Session
from avmledger.options.base import Help, Options
from avmledger.options.files import FileOptions
from avmledger.options.kinds import Flag
from avmledger.options.run import RECOMMENDED, CompareOptions, InitOptions, RunOptions
lazy from avmledger.workflows.compare import compare as compare_workflow
lazy from avmledger.workflows.init.init import write_plan
lazy from avmledger.workflows.run import run as run_workflow

# Each split tests half of the held-out sales, so ten of them test nearly all.
_TUNED_SPLITS = 10


@dataclass(frozen=True, kw_only=True)
class Trial(Options):
    dry_run: Annotated[Flag, Help("", "Show how the file reads, and record nothing.")] = False


def init(session: Session, options: InitOptions) -> None:
    """Write a plan for a file of sales, to review and then run.

    avmledger init sales.csv
    avmledger init roll.xlsx --valuation assessed -o roll.toml
    """
    session.show("init", write_plan(options))


def run(session: Session, options: RunOptions, trial: Trial) -> None:
    """Audit a model, or someone else's valuations.

    avmledger run audit.toml
    avmledger run sales.csv --target price --id parcel --date sold
    avmledger run roll.xlsx --target price --valuation assessed --group district
    """
    if trial.dry_run:
        session.show("run/dry_run", run_workflow.dry_run(options, session.ledger))
        return
    recorded = run_workflow.run(options, session.ledger_to_record_in(), summarise=True)
    runs = [{**each.summary, "is_new": each.is_new} for each in recorded]
    better = options if options.is_supplied else replace(options, **RECOMMENDED)
    session.show(
        "run/runs",
        runs[0] if len(runs) == 1 else runs,
        runs=runs,
        checkpoint=session.checkpoint,
        report=options.report and Path(options.report).resolve(),
        better=replace(
            better, calibrate_by=None, tuned=None, report=None, ledger=None, force=False
        ).words(),
    )


def compare(session: Session, options: CompareOptions, trial: Trial) -> None:
    """Tune and compare models by cross-validation.

    avmledger compare sales.csv --target price --id parcel
    avmledger compare ames --model ols --model boosted --grid grids.toml
    """
    if trial.dry_run:
        session.show("compare/dry_run", compare_workflow.dry_run(options))
        return
    summary = compare_workflow.compare(options, session.ledger_to_record_in())
    reading = FileOptions.of(options).words()
    tuned = ("--splits", _TUNED_SPLITS, "--tuned", summary["comparison_id"])
    summary["next_command"] = session.command_line("run", options.source, *reading, *tuned)
    report = options.report and Path(options.report).resolve()
    session.show("compare/comparison", summary, report=report)
