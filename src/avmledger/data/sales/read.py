"""The one path of checks from a file or a frame to usable rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from avmledger.arrays import Dates
from avmledger.data.formats.sources import open_source
from avmledger.data.options import ReadOptions
from avmledger.data.sales import deeds, exclusions, roles
from avmledger.data.sales.columns import Columns, Typed
from avmledger.data.sales.joins import join
from avmledger.data.sales.selection import Selection
from avmledger.data.sales.suggestions import ask_for_target
from avmledger.data.sales.usable import Kind, Sales
from avmledger.errors import InputError


def read_sales(source: object, options: ReadOptions) -> Sales:
    """Reads a file, a frame or a reference dataset, and accounts for every data row."""
    return usable_rows(open_sales(source, options), {})


def open_sales(source: object, options: ReadOptions) -> Columns:
    columns = open_columns(source, options)
    if columns.options.target is None:
        raise ask_for_target(source, columns)
    return columns


def read_properties(source: object, options: ReadOptions, like: dict[str, Kind]) -> Sales:
    """Reads properties that have no price yet, with the columns in `like` as those kinds.

    They are the result's features, spelled and ordered as in `like`.
    """
    options = replace(options, target=None, fits_model=False, keep=tuple(like), sale_key=())
    columns = open_columns(source, options)
    columns.options = replace(columns.options, target=None, date=options.date, keep=tuple(like))
    spelled = {columns.find(name, "the model"): name for name in like}
    sales = usable_rows(columns, {found: like[name] for found, name in spelled.items()})
    stored = [replace(c, name=spelled.get(c.name, c.name)) for c in sales.columns.values()]
    date = sales.options.date
    return replace(
        sales,
        options=replace(sales.options, keep=tuple(like), date=date and spelled.get(date, date)),
        columns={column.name: column for column in stored},
        features=tuple(like),
    )


def open_columns(source: object, options: ReadOptions) -> Columns:
    """Every column of a source, with the joined and derived ones, before any has a role."""
    options = roles.checked(
        options if options.fits_model else replace(options, feature=(), include=())
    )
    joins = options.joins
    opened = open_source(source, options)
    columns = Columns(opened, opened.reference.fill(options) if opened.reference else options)
    for each in joins:
        join(columns, each)
    for definition in options.derive:
        columns.add_derived(definition)
    return columns


def usable_rows(
    columns: Columns,
    like: dict[str, Kind],
    valuations: Sequence[str] = (),
    stratum: str | None = None,
) -> Sales:
    """`valuations`, within each `stratum`, give away the deeds that are for several parcels."""
    opened, options = columns.source, roles.resolve(columns.options, columns)
    typed, sold_on = _read_roles(columns, options, like)
    ids, properties = columns.ids(options.id) if options.id else (None, None)
    account = exclusions.Account(columns.source_rows, opened.table.set_aside)
    if options.target:
        price, is_unreadable = typed[options.target].column.values, typed[options.target].is_stray
        exclusions.exclude_by_price(account, price, is_unreadable, options.min_price)
    else:
        price = np.full(len(columns.source_rows), np.nan)
    for condition in options.where:
        account.exclude(~columns.holds(condition), exclusions.filtered_by(condition))
    has_repeats = properties is not None and exclusions.has_repeats(properties)
    named = [*options.keep, *options.numbers, *options.dates] if has_repeats else []
    marks = [(typed.get(name) or columns.infer(name)).column.values for name in named]
    if options.target and has_repeats and properties is not None and sold_on is not None:
        exclusions.exclude_repeats(account, properties, sold_on, price, marks)
    lots = [np.empty(0, int)]
    if options.sale_key:
        numbers = columns.ids(options.sale_key)[1]
        lots.append(deeds.exclude_by_number(account, numbers, properties, sold_on, price, marks))
    figures = [typed[columns.find(name, "--valuation")].column for name in valuations]
    classes = [columns.read_as(columns.find(stratum, ""), "category").column] if stratum else []
    if figures and sold_on is not None:
        values, strata = [each.values for each in figures], classes[0].values if classes else None
        lots.append(deeds.exclude_portfolios(account, properties, sold_on, price, values, strata))
    if not account.is_usable.any():
        raise InputError(f"Every row of {opened.table.title} is left out: {account.summary()}.")

    usable = slice(None) if account.is_usable.all() else np.flatnonzero(account.is_usable)
    codes = None if properties is None else exclusions.property_codes(properties[usable])
    selection = Selection(columns, options, typed, usable, price[usable], codes)
    n_lookalikes = 0
    if options.target and not options.sale_key:
        n_lookalikes = exclusions.count_lookalikes(
            price[usable],
            [column.values for column in selection.stored.values()],
            None if properties is None else properties[usable],
            None if sold_on is None else sold_on[usable],
        )
    excluded_rows, exclusion_reasons = account.excluded()
    sales = Sales(
        name=opened.name,
        sha256=opened.sha256,
        options=options,
        source_rows=columns.source_rows[usable],
        price=price[usable],
        property_ids=None if ids is None else ids[usable],
        property_codes=codes,
        sold_on=None if sold_on is None else sold_on[usable],
        columns=selection.stored,
        features=selection.features,
        excluded_rows=excluded_rows,
        exclusion_reasons=exclusion_reasons,
        readings=selection.readings,
        n_lookalikes=n_lookalikes,
        join_keys={name: key for name, key in columns.joined.items() if name in selection.stored},
        default_groups=opened.reference.groups if opened.reference else (),
        credit=opened.reference.credit if opened.reference else None,
        remarks={name: n for name, n in opened.table.remarks.items() if n},
    )
    if not figures or not len(rows := np.sort(np.concatenate(lots))):
        return sales
    deed_lots = replace(
        sales,
        source_rows=columns.source_rows[rows],
        price=price[rows],
        property_ids=None if ids is None else ids[rows],
        sold_on=None if sold_on is None else sold_on[rows],
        columns={column.name: column.at(rows) for column in figures + classes},
    )
    return replace(sales, deed_lots=deed_lots)


def _read_roles(
    columns: Columns, options: ReadOptions, like: dict[str, Kind]
) -> tuple[dict[str, Typed], Dates | None]:
    """The columns whose role fixes their kind, and the dates of sale."""
    amounts = [name for name in (options.target, *options.numbers) if name]
    kinds: dict[str, Kind] = dict.fromkeys(amounts, "number")
    kinds |= dict.fromkeys(options.dates, "date")
    typed, sold_on = {}, None
    # In the order of the columns, so that a derived one finds its inputs already read.
    for name in columns.names:
        if name == options.date:
            dates, typed[name] = columns.read_sale_date(name)
            sold_on = dates.column.values
            if like.get(name) == "date":
                typed[name] = dates
            if like.get(name, typed[name].column.kind) == typed[name].column.kind:
                continue
        if kind := like.get(name) or kinds.get(name):
            typed[name] = columns.read_as(name, kind, is_amount=name in amounts)
    return typed, sold_on
