"""`avmledger value`, `settle` and `monitor`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from avmledger.cli import options as o
from avmledger.cli.session import FAILED, JsonOption, LedgerOption, RunArgument, print_json, session
from avmledger.cli.text import say

_FILE_OPTIONS = (
    *("target", "id", "date", "valuation", "derive", "where", "join", "on", "min_price"),
    *("sale_key", "sheet", "columns", "date_format", "decimal", "encoding"),
)

RunOption = Annotated[int | None, typer.Option(metavar="N", help="[default: the latest]")]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="SQL", help="Keep only these rows, in place of the run's conditions."),
]


def value(
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="Properties with no price yet.")
    ] = None,
    run: RunOption = None,
    date: Annotated[
        str | None,
        typer.Option(metavar="COL|DATE", help="The date of the valuation.  [default: today]"),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the intervals: CSV or Parquet."),
    ] = None,
    recalibrate: Annotated[
        bool, typer.Option("--recalibrate", help="First renew the threshold from settled sales.")
    ] = False,
    id: o.Id = None,
    valuation: Annotated[
        str | None, typer.Option(metavar="COL", help="The supplied figures, if they are renamed.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The run's model, if it is your own code.")
    ] = None,
    derive: o.Derive = None,
    where: Where = None,
    join: o.Join = None,
    on: o.On = None,
    sheet: o.Sheet = None,
    columns: o.Columns = None,
    date_format: o.DateFormat = None,
    decimal: o.Decimal = None,
    encoding: o.Encoding = None,
    ledger: LedgerOption = None,
    json: JsonOption = False,
) -> None:
    """Value properties by a run's model, and seal each interval before the sale.

    \b
      avmledger value listings.csv --run 1 -o intervals.csv
      avmledger value --recalibrate
    """
    given = _file_options(locals())
    with session(ledger, records=True) as store:
        from avmledger.cli.live_text import MOST_SHOWN, print_valued
        from avmledger.workflows.live import value as workflow
        from avmledger.workflows.live.output import as_rows
        from avmledger.workflows.live.properties import ValueOptions

        valued = workflow.value(
            file,
            ValueOptions.given(given),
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


def settle(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Sales: id, date and price.")],
    run: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Whose column names to use.  [default: the latest to value]"
        ),
    ] = None,
    max_age: Annotated[
        int | None, typer.Option(metavar="DAYS", help="Score no older interval.  [default: 365]")
    ] = None,
    correct: Annotated[
        str | None, typer.Option(metavar="REASON", help="Let the file change recorded prices.")
    ] = None,
    target: o.Target = None,
    id: o.Id = None,
    date: o.Date = None,
    derive: o.Derive = None,
    where: Where = None,
    join: o.Join = None,
    on: o.On = None,
    min_price: o.MinPrice = None,
    sale_key: o.SaleKey = None,
    sheet: o.Sheet = None,
    columns: o.Columns = None,
    date_format: o.DateFormat = None,
    decimal: o.Decimal = None,
    encoding: o.Encoding = None,
    ledger: LedgerOption = None,
    json: JsonOption = False,
) -> None:
    """Record sale prices, and score the intervals that were issued for them."""
    given = _file_options(locals())
    with session(ledger, records=True) as store:
        from avmledger.cli.live_text import print_settled
        from avmledger.workflows.live import settle as workflow
        from avmledger.workflows.options import FileOptions

        options = FileOptions.given(given)
        settled = workflow.settle(
            file, options, store, run_id=run, max_age_days=max_age, correction=correct
        )
        print_json(settled) if json else print_settled(settled, ledger)


def monitor(
    run: RunArgument = None,
    run_option: Annotated[int | None, typer.Option("--run", hidden=True)] = None,
    show_all: Annotated[bool, typer.Option("--all", help="List every subgroup.")] = False,
    ledger: LedgerOption = None,
    json: JsonOption = False,
) -> None:
    """Show the coverage of issued intervals by month and subgroup, and exit 1 on an alarm."""
    with session(ledger) as store:
        from avmledger.cli.live_text import print_monitor
        from avmledger.workflows.live import monitor as workflow

        with store.read() as reader:
            found = workflow.monitor(reader, run_option if run is None else run)
        print_json(found) if json else print_monitor(found, show_all, ledger)
    if found["alarm"]:
        raise typer.Exit(FAILED)


def _file_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: arguments[name] for name in _FILE_OPTIONS if name in arguments}
