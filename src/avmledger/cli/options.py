"""Options that several commands share. Each is named after its field in a workflow's options."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]

PATH = click.Path(path_type=Path)


def one(name: str, metavar: str, text: str, **more: Any) -> Decorator:
    return click.option(*name.split(), metavar=metavar, help=text, **more)


def several(name: str, metavar: str, text: str) -> Decorator:
    return one(name, metavar, f"{text} Repeatable.", multiple=True)


def flag(name: str, text: str) -> Decorator:
    return click.option(*name.split(), is_flag=True, help=text)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


everywhere = together(
    one("--ledger", "PATH", "[default: $AVMLEDGER_LEDGER, or avmledger.duckdb]", type=PATH),
    flag("--json", "Print the result as JSON."),
)
run_argument = click.argument("run", type=int, required=False)
run_option = one("--run", "N", "The run.  [default: the latest]", type=int)
data_argument = click.argument("data", default="ames")

property_id = several("--id", "COL", "The property's id, or a part of it.")
roles = together(
    one("--target", "COL", "The sale price."),
    property_id,
    one("--date", "COL", "The date of sale."),
)
features = together(
    several("--feature", "COL", "Use only such features, not every usable column."),
    several("--ignore", "COL", "Never use this column."),
    several("--category", "COL", "Read this column as a category."),
)
usable_sales = together(
    one("--min-price", "N", "Exclude lower prices.  [default: the median / 1000]", type=float),
    several("--sale-key", "COL", "The deed, to find multi-parcel sales."),
)
reading = together(
    several("--derive", "NAME=SQL", "Add a column."),
    several("--where", "SQL", "Keep only the rows that meet this."),
    one("--join", "FILE", "Attributes of areas, to group by."),
    one("--on", "COL", "The column that --join matches on."),
    one("--sheet", "NAME", "The workbook's sheet."),
    one("--columns", "A,B,C", "Column names, for a file with no header."),
    one("--date-format", "FORMAT", "Such as %d/%m/%Y."),
    one("--decimal", "MARK", "The decimal mark: . or ,"),
    one("--encoding", "NAME", "The text encoding, such as cp1252."),
)
outcome = together(
    one("--report", "FILE", "Also write the HTML report.", type=PATH),
    flag("--dry-run", "Show how the file reads, and record nothing."),
)
jobs = one("--jobs", "N", "Cores to use.  [default: all]", type=int)
workers = together(jobs, one("--scheduler", "ADDRESS", "Fit on this Dask cluster."))
