"""`avmledger check` and `avmledger signoff`."""

import sys
from collections import Counter
from pathlib import Path

import click

from avmledger.cli import options as o
from avmledger.cli.session import FAILED, print_json, session
from avmledger.cli.text import say, table
from avmledger.wording import counted, promised

_MOST_SHOWN = 40


@click.command()
@o.run_argument
@o.several("--topic", "NAME", "Only coverage, bounds, width, ratio, timing or live.")
@o.several("--regime", "NAME", "Only this regime.")
@o.flag("--strict", "Fail on unclear findings too.")
@o.flag("--all show_all", "List every finding.")
@o.everywhere
def check(
    run: int | None,
    topic: tuple[str, ...],
    regime: tuple[str, ...],
    strict: bool,
    show_all: bool,
    ledger: Path | None,
    json: bool,
) -> None:
    """Print a run's findings, and exit 1 if any fails."""
    with session(ledger) as store:
        from avmledger.report import sentences
        from avmledger.workflows.review import findings

        result = findings.check(store, run, topic, regime, strict)
        found = result["findings"]
        if json:
            print_json(result)
        else:
            barred = ("fails", "unclear") if strict else ("fails",)
            notable = [f for f in found if f["verdict"] in barred or f["kind"] == "all"]
            shown = found if show_all else notable[:_MOST_SHOWN]
            rows = [
                (
                    finding["verdict"],
                    finding["topic"],
                    finding["regime"],
                    sentences.subgroup_name(finding),
                    f"{finding['n_sales']:,}",
                    sentences.finding_text(finding),
                )
                for finding in shown
            ]
            print(
                table(("verdict", "topic", "regime", "group", "sales", "finding"), rows, indent="")
            )
            counts = Counter(finding["verdict"] for finding in found)
            rest = f" --all lists the other {len(found) - len(shown):,}." * (
                len(shown) < len(found)
            )
            say(
                "",
                f"Run {result['run_id']}, promising {promised(result['level'])}: "
                f"{counts['fails']:,} fail, {counts['holds']:,} hold, "
                f"{counts['unclear']:,} unclear." + rest,
            )
    if not result["passed"]:
        sys.exit(FAILED)


@click.command()
@o.run_argument
@o.one("--decision", "WORD", "approve, conditional or reject.", required=True)
@o.one("--reviewer", "NAME", "Who decided.  [default: your login]")
@o.one("--note", "TEXT", "Reasons or conditions.", default="")
@o.everywhere
def signoff(
    run: int | None, decision: str, reviewer: str | None, note: str, ledger: Path | None, json: bool
) -> None:
    """Seal a reviewer's decision, with the findings as they stand."""
    with session(ledger, records=True) as store:
        from avmledger.workflows.review.findings import sign_off

        signed = sign_off(store, run, decision, reviewer, note)
        if json:
            print_json(signed)
            return
        say(
            f"Recorded '{signed['decision']}' on run {signed['run_id']} by {signed['reviewer']}, "
            f"with {counted(signed['n_findings'], 'finding')}, {signed['n_fails']:,} failing.",
            f"Checkpoint: {signed['checkpoint']}",
        )
