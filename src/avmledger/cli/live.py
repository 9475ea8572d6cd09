"""`avmledger value`, `settle` and `monitor`."""

import sys
from pathlib import Path
from typing import Any

import click

from avmledger.cli import options as o
from avmledger.cli.session import FAILED, print_json, session
from avmledger.cli.text import say


@click.command()
@click.argument("file", required=False)
@o.run_option
@o.one("--date", "COL|DATE", "The date of the valuation.  [default: today]")
@o.one("-o --output", "FILE", "Write the intervals: CSV or Parquet.", type=o.PATH)
@o.flag("--recalibrate", "First renew the threshold from settled sales.")
@o.property_id
@o.one("--valuation", "COL", "The supplied figures, if they are renamed.")
@o.one("--model", "NAME", "The run's model, if it is your own code.")
@o.reading
@o.everywhere
def value(
    file: str | None,
    run: int | None,
    output: Path | None,
    recalibrate: bool,
    model: str | None,
    ledger: Path | None,
    json: bool,
    **given: Any,
) -> None:
    """Value properties, and seal each interval before its sale.

    \b
      avmledger value listings.csv --run 1 -o intervals.csv
      avmledger value --recalibrate
    """
    with session(ledger, records=True) as store:
        from avmledger.cli.live_text import MOST_SHOWN, print_valued
        from avmledger.options.live import ValueOptions
        from avmledger.workflows.live import value as workflow
        from avmledger.workflows.live.output import as_rows

        valued = workflow.value(
            file,
            ValueOptions.given(given | {"data": file, "recalibrate": recalibrate}),
            store,
            run_id=run,
            recalibrate=recalibrate,
            own_model=model,
            output=output,
        )
        summary, intervals = valued.summary, valued.intervals
        if json:
            rows = (dict(zip(intervals, row, strict=True)) for row in as_rows(intervals))
            print_json(summary if output else summary | {"valuations": list(rows)})
            return
        if recalibrate and not summary["n_recalibrated_on"]:
            say("No sale has been scored since the last recalibration, so it stands.")
        print_valued(summary, as_rows(intervals, MOST_SHOWN), output)


@click.command()
@click.argument("file")
@o.one("--run", "N", "Whose column names to use.  [default: the latest to value]", type=int)
@o.one("--max-age", "DAYS", "Score no older interval.  [default: 365]", type=int)
@o.one("--correct", "REASON", "Let the file change recorded prices.")
@o.roles
@o.usable_sales
@o.reading
@o.everywhere
def settle(
    file: str,
    run: int | None,
    max_age: int | None,
    correct: str | None,
    ledger: Path | None,
    json: bool,
    **given: Any,
) -> None:
    """Record sale prices, and score their intervals."""
    with session(ledger, records=True) as store:
        from avmledger.cli.live_text import print_settled
        from avmledger.options.files import FileOptions
        from avmledger.workflows.live import settle as workflow

        options = FileOptions.given(given)
        settled = workflow.settle(
            file, options, store, run_id=run, max_age_days=max_age, correction=correct
        )
        print_json(settled) if json else print_settled(settled, ledger)


@click.command()
@o.run_argument
@click.option("--run", "run_option", type=int, hidden=True)
@o.flag("--all show_all", "List every subgroup.")
@o.everywhere
def monitor(
    run: int | None, run_option: int | None, show_all: bool, ledger: Path | None, json: bool
) -> None:
    """Watch issued intervals, and exit 1 on an alarm."""
    with session(ledger) as store:
        from avmledger.cli.live_text import print_monitor
        from avmledger.workflows.live import monitor as workflow

        with store.read() as reader:
            found = workflow.monitor(reader, run_option if run is None else run)
        print_json(found) if json else print_monitor(found, show_all, ledger)
    if found["alarm"]:
        sys.exit(FAILED)
