"""Reading what a run audits: the sales, and for a roll its parcels and where they lie."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.neighbours import on_the_globe
from avmledger.coordinates import in_degrees, on_a_grid
from avmledger.data.formats.table import folded
from avmledger.data.options import ReadOptions
from avmledger.data.rolls import Wanted, lend_roll, refuse_disagreement
from avmledger.data.sales.columns import Columns
from avmledger.data.sales.conditions import chooses_by, terms_of
from avmledger.data.sales.read import open_sales, usable_rows
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.options.run import RunOptions
from avmledger.options.values import parse_group
from avmledger.workflows.run.grouping import column_named, is_built_in
from avmledger.workflows.run.profile import judges_ratios


def read_audited(options: RunOptions) -> Sales:
    columns, roll = open_sales(options.source, reading_options(options)), None
    if file := options.roll_file:
        groups = [parse_group(spec)[0] for spec in options.group]
        wanted = Wanted(options.valuation[0], options.prior, options.stratum, groups)
        roll = lend_roll(columns, file, wanted)
    valuations = [column for run in _with_the_sales(options) for column in run.valuation]
    columns.options = replace(columns.options, where=_figures_last(columns, _figures(options)))
    sales = usable_rows(columns, {}, valuations, options.stratum)
    rows = np.searchsorted(columns.source_rows, sales.source_rows) if options.valuation else None
    if roll:
        sales = replace(sales, roll=replace(roll, of_sales=roll.of_sales[rows]))
        for name in filter(None, [options.valuation[0], options.stratum]):
            refuse_disagreement(sales, column_named(sales, name), column_named(roll.parcels, name))
    if options.valuation and judges_ratios(options) and (points := _points(columns)) is not None:
        sales = replace(sales, points=points[rows])
    return sales


def reading_options(options: RunOptions) -> ReadOptions:
    grouped = [*options.group, *filter(None, [options.area, options.calibrate_by])]
    grouped += [str(join.on) for join in options.joins]
    keep = [name for name, _ in map(parse_group, grouped) if not is_built_in(name)]
    keep += filter(None, [options.cluster, options.stratum])
    if not options.is_supplied:
        return ReadOptions.of(options, keep=tuple(keep))
    runs, in_file = [*map(options.for_supplier, options.suppliers)], _with_the_sales(options)
    of_sales = [options.list_price, *(run.price_index for run in runs or [options])]
    return ReadOptions.of(
        options,
        fits_model=False,
        feature=(),
        keep=(*keep, *options.feature),
        category=(*options.category, *filter(None, [options.stratum])),
        numbers=(*_figures(options), *filter(None, of_sales)),
        dates=tuple(column for run in in_file for column in run.date_columns),
    )


def _with_the_sales(options: RunOptions) -> list[RunOptions]:
    """The runs whose figures are in the file of sales."""
    if not options.supplier:
        return [options]
    return [options.for_supplier(each) for each in options.suppliers if each.data is None]


def _figures(options: RunOptions) -> list[str]:
    return [column for run in _with_the_sales(options) for column in run.figure_columns]


def _figures_last(columns: Columns, figures: list[str]) -> tuple[str, ...]:
    """Filters on the figures come last and apart, to count just the rows that they leave out."""
    read, names = columns.options, list(columns.names)

    def is_on_figures(sql: str) -> bool:
        return chooses_by(sql, figures, str(read.target), read.derive, names)

    terms = [*(terms_of(sql) if is_on_figures(sql) else [sql]) for sql in read.where]
    return tuple(sorted(terms, key=is_on_figures))


def _points(columns: Columns) -> Floats | None:
    """A column that only has the name of a coordinate does not hold up the audit."""
    barred = {*map(folded, [*columns.joined, *columns.options.ignore])}
    names = [name for name in columns.names if folded(name) not in barred]
    with suppress(InputError):
        if found := in_degrees(names) or on_a_grid(names):
            north, east = (columns.read_as(name, "number").column.values for name in found)
            # Files write an unknown place as zeros.
            north = np.where((north == 0) & (east == 0), np.nan, north)
            is_degrees = in_degrees(names) and not (np.abs(north) > 90).mean() > 0.5
            return on_the_globe(north, east) if is_degrees else np.column_stack([north, east])
    return None
