"""`avmledger check` and `avmledger signoff`."""

from collections import Counter
from typing import Annotated

import typer

from avmledger.cli.session import FAILED, JsonOption, LedgerOption, RunArgument, print_json, session
from avmledger.cli.text import say, table
from avmledger.wording import counted, promised

_MOST_SHOWN = 40


def check(
    run: RunArgument = None,
    topic: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only coverage, bounds, width, ratio, timing or live."),
    ] = None,
    regime: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this regime. Repeatable.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on unclear findings too.")] = False,
    show_all: Annotated[bool, typer.Option("--all", help="List every finding.")] = False,
    ledger: LedgerOption = None,
    json: JsonOption = False,
) -> None:
    """Print a run's findings, and exit 1 if any fails."""
    with session(ledger) as store:
        from avmledger.report import sentences
        from avmledger.workflows import findings

        result = findings.check(store, run, topic or (), regime or (), strict)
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
        raise typer.Exit(FAILED)


def signoff(
    decision: Annotated[
        str,
        typer.Option(metavar="WORD", help="approve, conditional or reject.", show_default=False),
    ],
    run: RunArgument = None,
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who decided.  [default: your login]")
    ] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Reasons or conditions.")] = "",
    ledger: LedgerOption = None,
    json: JsonOption = False,
) -> None:
    """Seal a reviewer's decision, with the findings as they stand."""
    with session(ledger, records=True) as store:
        from avmledger.workflows.findings import sign_off

        signed = sign_off(store, run, decision, reviewer, note)
        if json:
            print_json(signed)
            return
        say(
            f"Recorded '{signed['decision']}' on run {signed['run_id']} by {signed['reviewer']}, "
            f"with {counted(signed['n_findings'], 'finding')}, {signed['n_fails']:,} failing.",
            f"Checkpoint: {signed['checkpoint']}",
        )
