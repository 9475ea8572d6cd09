"""`avmledger run`."""

import sys
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from avmledger.cli import options as o
from avmledger.cli.session import JsonOption, LedgerOption, command_line, print_json, session
from avmledger.cli.text import say


def run(
    data: Annotated[
        str, typer.Argument(metavar="DATA", help="A file of sales, or ames or sindian.")
    ] = "ames",
    target: o.Target = None,
    id: o.Id = None,
    date: o.Date = None,
    group: o.Group = None,
    level: o.Level = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the HTML report.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the file reads, and record nothing.")
    ] = False,
    valuation: o.Valuation = None,
    lower: o.Lower = None,
    upper: o.Upper = None,
    fsd: o.Fsd = None,
    fsd_basis: o.FsdBasis = None,
    valued_on: o.ValuedOn = None,
    assessment_level: o.AssessmentLevel = None,
    time_adjust: o.TimeAdjust = False,
    price_index: o.PriceIndex = None,
    model: o.Model = None,
    method: o.Method = None,
    calibrate_by: o.CalibrateBy = None,
    tuned: o.Tuned = None,
    splits: o.Splits = None,
    regime: o.Regime = None,
    area: o.Area = None,
    profile: o.Profile = None,
    feature: o.Feature = None,
    ignore: o.Ignore = None,
    category: o.Category = None,
    derive: o.Derive = None,
    where: o.Where = None,
    join: o.Join = None,
    on: o.On = None,
    min_price: o.MinPrice = None,
    sale_key: o.SaleKey = None,
    sheet: o.Sheet = None,
    columns: o.Columns = None,
    date_format: o.DateFormat = None,
    decimal: o.Decimal = None,
    encoding: o.Encoding = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    ledger: LedgerOption = None,
    json: JsonOption = False,
) -> None:
    """Audit a model, or someone else's valuations, and record every row.

    \b
      avmledger run sales.csv --target price --id parcel --date sold
      avmledger run roll.xlsx --target price --valuation assessed --group district
    """
    given = dict(locals())
    with session(ledger, records=True) as store:
        from avmledger.cli import summary as printing
        from avmledger.workflows import run as workflow
        from avmledger.workflows import summary
        from avmledger.workflows.options import RunOptions
        from avmledger.workflows.query import check_writable

        options = RunOptions.given({field.name: given[field.name] for field in fields(RunOptions)})
        if dry_run:
            planned = summary.dry_run_summary(workflow.prepare(data, options, store))
            print_json(planned) if json else printing.print_dry_run(planned)
            return
        if report is not None:
            check_writable(store, report, data, join, profile)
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
