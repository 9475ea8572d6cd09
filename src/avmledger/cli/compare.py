"""`avmledger compare`."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from avmledger.cli import options as o
from avmledger.cli.session import command_line, print_json, session
from avmledger.cli.text import say, table
from avmledger.options.run import CompareOptions
from avmledger.wording import NOTHING, counted

Row = Mapping[str, Any]

_MOST_FAILURES = 5
# Each split tests half of the held-out sales, so ten of them test nearly all.
_TUNED_SPLITS = 10


@click.command()
@o.data_argument
@o.roles
@o.several("--model", "NAME", "ols, tree, forest, knn and mlp (default), boosted or ensemble.")
@o.one("--grid", "FILE", "A TOML file of the parameter values to try.")
@o.outcome
@o.features
@o.usable_sales
@o.reading
@o.workers
@o.everywhere
def compare(
    data: str, report: Path | None, dry_run: bool, ledger: Path | None, json: bool, **given: Any
) -> None:
    """Tune and compare models by cross-validation.

    \b
      avmledger compare sales.csv --target price --id parcel
      avmledger compare ames --model ols --model boosted --grid grids.toml
    """
    with session(ledger, records=True) as store:
        from avmledger.report.comparison_wording import conclusion
        from avmledger.workflows.compare import compare as workflow
        from avmledger.workflows.query.sql import check_writable

        options = CompareOptions.given(given)
        if dry_run:
            planned = workflow.dry_run(data, options)
            print_json(planned) if json else _print_dry_run(planned)
            return
        if report is not None:
            check_writable(store, report, data, options.join, options.grid)
        summary = workflow.compare(data, options, store)
        if report is not None:
            from avmledger.report.comparison import write_comparison

            write_comparison(store, summary["comparison_id"], report)
        summary["conclusion"] = conclusion(summary)
        tuned = ("--splits", _TUNED_SPLITS, "--tuned", summary["comparison_id"])
        summary["next_command"] = command_line(ledger, "run", data, *_reading_words(given), *tuned)
        print_json(summary) if json else _print_comparison(summary, report)


def _reading_words(given: Row) -> list[object]:
    """The options that `run` needs to read the same sales."""
    from avmledger.options.files import FileOptions

    words: list[object] = []
    for field in fields(FileOptions):
        values = given[field.name]
        for value in values if isinstance(values, list | tuple) else [values]:
            words += [] if value is None else [f"--{field.name.replace('_', '-')}", value]
    return words


def _print_dry_run(planned: Row) -> None:
    from avmledger.cli.summary import print_dataset
    from avmledger.report import comparison_wording as words

    print_dataset(planned["dataset"])
    rows = [(model, words.parameters(grid)) for model, grid in planned["grids"].items()]
    print("\n" + table(("Model", "grid"), rows) + "\n")
    say(
        words.protocol(planned),
        f"{counted(planned['n_candidates'], 'candidate')} would be scored. Nothing was recorded.",
    )


def _print_comparison(summary: Row, report: Path | None) -> None:
    from avmledger.cli.summary import print_dataset
    from avmledger.report import comparison_wording as words

    print_dataset(summary["dataset"])
    state = "" if summary["is_new"] else " is already recorded, so nothing was added"
    say("", f"Comparison {summary['comparison_id']}{state}: {words.protocol(summary)}", "")
    rows = [
        (
            row["model"],
            words.score(row["cv_mean"]),
            words.variance(row["cv_variance"]),
            words.score(row["test_score"]),
            words.gap(row["gap"]),
            words.parameters(row["params"]),
        )
        for row in summary["models"]
    ]
    print(table(("Model", "validation R²", "variance", "test R²", "gap", "best parameters"), rows))
    for row in summary["failures"][:_MOST_FAILURES]:
        say(f"Not scored: {row['model']}, {words.parameters(row['params'])}. {row['failure']}")
    if more := summary["failures"][_MOST_FAILURES:]:
        say(f"The view `candidates` has {len(more):,} more that could not be scored.")
    if summary["pairwise_tests"]:
        _print_tests(summary)
    say("", " ".join(summary["conclusion"]), "", f"Checkpoint: {summary['checkpoint']}")
    if report is not None:
        say(f"Report: {report.resolve()}")
    say("", f"Next, audit the intervals of the tuned {summary['models'][0]['model']}:")
    say(f"  {summary['next_command']}")


def _print_tests(summary: Row) -> None:
    from avmledger.report import comparison_wording as words
    from avmledger.report.formats import p_value

    anovas = [
        (
            words.SCOPE_NAMES[row["scope"]],
            words.statistic(row["f"]),
            words.statistic(row["f_critical"]),
            NOTHING if row["p_value"] is None else p_value(row["p_value"]),
        )
        for row in summary["anova"]
    ]
    print("\n" + table(("ANOVA", "F", "critical F", "p"), anovas))
    say(f"  {words.ANOVA_CAUTION}")
    pairs = [
        (
            f"{row['model']} over {row['other_model']}",
            words.score(row["difference"]),
            words.statistic(row["t"]),
            p_value(row["holm_p_value"]),
            words.yes_or_no(row["is_significant"]),
        )
        for row in summary["pairwise_tests"]
    ]
    print("\n" + table(("Pair", "lead in R²", "corrected t", "Holm's p", "significant"), pairs))
