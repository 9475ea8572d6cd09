"""`avmledger verify`."""

import sys
from pathlib import Path

import click

from avmledger.cli import options as o
from avmledger.cli.session import FAILED, print_json, session
from avmledger.cli.text import say
from avmledger.wording import counted

_MOST_SHOWN = 30


@click.command()
@o.several("--checkpoint", "TEXT", "Prove that the ledger still extends this checkpoint.")
@o.one("--report", "FILE", "Check that this report matches the ledger.", type=o.PATH)
@o.flag("--replay", "Also refit every run from its stored sales.")
@o.several("--model", "MODULE:FACTORY", "Let --replay import this model of your own.")
@o.jobs
@o.everywhere
def verify(
    checkpoint: tuple[str, ...],
    report: Path | None,
    replay: bool,
    model: tuple[str, ...],
    jobs: int | None,
    ledger: Path | None,
    json: bool,
) -> None:
    """Check the digests, the chain, the views and the arithmetic. Exit 1 on any problem."""
    with session(ledger) as store:
        from avmledger.workflows.verify import verify as workflow

        result = workflow.verify(store, checkpoint)
        if report is not None and result.ok:
            from avmledger.report.match import report_problems

            result.problems += report_problems(store, report)
            result.notes += [f"{report} matches the ledger."] * result.ok
        if replay and result.ok:
            workflow.add_replay(result, store, model, jobs)
        if json:
            print_json(
                {"ok": result.ok, **vars(result), "problems": list(map(vars, result.problems))}
            )
        elif result.ok:
            say(
                f"Verified {counted(result.n_entries, 'entry', 'entries')} and "
                f"{counted(result.n_rows, 'row')}: the chain, digests, views and arithmetic hold.",
                *(f"The ledger extends checkpoint {text}" for text in checkpoint),
                *result.notes,
                f"Checkpoint: {result.checkpoint}",
            )
        else:
            say(f"Verification failed, with {counted(len(result.problems), 'problem')}:")
            say(*(f"  {problem}" for problem in result.problems[:_MOST_SHOWN]))
            if len(result.problems) > _MOST_SHOWN:
                say("  --json lists the rest.")
    if not result.ok:
        sys.exit(FAILED)
