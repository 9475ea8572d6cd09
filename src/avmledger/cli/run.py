"""`avmledger run`."""

import sys
from pathlib import Path
from typing import Any

import click

from avmledger.cli import options as o
from avmledger.cli.session import command_line, print_json, session
from avmledger.cli.text import say


@click.command()
@o.data_argument
@o.roles
@o.several("--group", "COL[:EDGES]", "Report by this column, or cut it: area:80,120.")
@o.one("--level", "SHARE", "The promised coverage.  [default: 0.9]")
@o.outcome
@o.several("--valuation", "COL", "Audit these figures instead of fitting a model.")
@o.several("--lower", "COL", "Their claimed lower bound. Needs --level.")
@o.several("--upper", "COL", "Their claimed upper bound.")
@o.several("--fsd", "COL", "Their claimed forecast standard deviation.")
@o.one("--fsd-basis", "NAME", "value, price or log: what the FSD is of.  [default: value]")
@o.one("--valued-on", "DATE|COL", "When the figures were set.")
@o.one("--assessment-level", "SHARE", "The legal fraction of value, such as 10%.")
@o.flag("--time-adjust", "Move prices to the valuation date by their trend.")
@o.one("--price-index", "COL", "Move them by this index instead.")
@o.several(
    "--model", "NAME", "ols (default), tree, forest, knn, mlp, boosted, ensemble or module:factory."
)
@o.several("--method", "NAME", "absolute (default), log, normalized, cqr, cv-plus or adaptive.")
@o.one("--calibrate-by", "COL", "One threshold for each group, or for each value_band.")
@o.one("--tuned", "N", "Audit the winner of comparison N, or its tuned --model.")
@o.one("--splits", "N", "Random splits.  [default: 100]", type=int)
@o.several("--regime", "NAME", "random and date (default), forward or area.")
@o.one("--area", "COL", "The areas that the area regime holds out.")
@o.one("--profile", "NAME|FILE", "The tolerances for verdicts.  [default: residential]")
@o.features
@o.usable_sales
@o.reading
@o.workers
@o.everywhere
def run(
    data: str, report: Path | None, dry_run: bool, ledger: Path | None, json: bool, **given: Any
) -> None:
    """Audit a model, or someone else's valuations.

    DATA is a file of sales, or a reference dataset: ames (the default) or sindian.

    \b
      avmledger run sales.csv --target price --id parcel --date sold
      avmledger run roll.xlsx --target price --valuation assessed --group district
    """
    with session(ledger, records=True) as store:
        from avmledger.cli import summary as printing
        from avmledger.options.run import RunOptions
        from avmledger.workflows.query.sql import check_writable
        from avmledger.workflows.run import run as workflow
        from avmledger.workflows.run import summary

        options = RunOptions.given(given)
        if dry_run:
            planned = summary.dry_run_summary(workflow.prepare(data, options, store))
            print_json(planned) if json else printing.print_dry_run(planned)
            return
        if report is not None:
            check_writable(store, report, data, options.join, options.profile)
        recorded = workflow.run(data, options, store, summarise=True)
        summaries = [{**each.summary, "is_new": each.is_new} for each in recorded]
        if report is not None:
            from avmledger.report.write import write_report

            write_report(store, [each.run_id for each in recorded], report)
        if json:
            print_json(summaries[0] if len(summaries) == 1 else summaries)
            return
        printing.print_runs(summaries)
        _print_next_steps(summaries, ledger, report)


def _print_next_steps(
    summaries: list[dict[str, Any]], ledger: Path | None, report: Path | None
) -> None:
    run_ids = [summary["run_id"] for summary in summaries]
    if report is not None:
        say(f"Report: {report.resolve()}")
    say("", "Next:", f"  {command_line(ledger, 'check', run_ids[-1])}")
    if report is None:
        say(f"  {command_line(ledger, 'report', *run_ids, '-o', 'report.html')}")
    is_baseline = all(s["method"] != "adaptive" and s["model"] != "supplied" for s in summaries)
    has_failure = any(
        "fails"
        in (*summary["coverage_verdicts"], *(f["verdict"] for f in summary["bound_findings"]))
        for summary in summaries
    )
    if is_baseline and has_failure:
        say("For intervals that follow each property's own uncertainty:")
        say(f"  {command_line(None, *_with_better_recipe(sys.argv[1:]))}")


def _with_better_recipe(words: list[str]) -> list[str]:
    """The same command with the recommended model and method. They are slow, so fewer splits."""
    replaced = ("--model", "--method", "--calibrate-by", "--tuned", "--splits", "--report")
    kept = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if before not in replaced and word.partition("=")[0] not in replaced
    ]
    return [*kept, "--model", "ensemble", "--method", "adaptive", "--splits", "10"]
