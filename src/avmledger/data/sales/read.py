"""The one path of checks from a file or a frame to usable rows."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from avmledger.arrays import Dates
from avmledger.data.formats.sources import Source, open_source
from avmledger.data.options import ReadOptions
from avmledger.data.sales import exclusions, roles
from avmledger.data.sales.columns import Columns, Typed
from avmledger.data.sales.joins import join
from avmledger.data.sales.selection import Selection
from avmledger.data.sales.suggestions import ask_for_target
from avmledger.data.sales.usable import Kind, Sales
from avmledger.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame


def read_sales(source: "str | os.PathLike[str] | DataFrame", options: ReadOptions) -> Sales:
    """Reads a file, a frame or a reference dataset, and accounts for every data row."""
    options = roles.checked(options)
    if not options.fits_model:
        options = replace(options, feature=())
    opened = open_source(source, options)
    if opened.reference:
        options = opened.reference.fill(options)
    columns = _all_columns(opened, options)
    if options.target is None:
        raise ask_for_target(source, columns)
    sales = _usable_rows(opened, columns, roles.resolve(options, columns), {})
    if opened.reference:
        return replace(
            sales, default_groups=opened.reference.groups, credit=opened.reference.credit
        )
    return sales


def read_properties(
    source: "str | os.PathLike[str] | DataFrame", options: ReadOptions, like: dict[str, Kind]
) -> Sales:
    """Reads properties that have no price yet, with the columns in `like` as those kinds.

    They are the result's features, spelled and ordered as in `like`.
    """
    options = replace(
        roles.checked(options),
        target=None,
        fits_model=False,
        feature=(),
        ignore=(),
        category=(),
        keep=tuple(like),
        sale_key=(),
    )
    opened = open_source(source, options)
    columns = _all_columns(opened, options)
    spelled = {columns.find(name, "the model"): name for name in like}
    kinds = {found: like[name] for found, name in spelled.items()}
    sales = _usable_rows(opened, columns, roles.resolve(options, columns), kinds)
    stored = [
        replace(column, name=spelled.get(name, name)) for name, column in sales.columns.items()
    ]
    date = sales.options.date
    return replace(
        sales,
        options=replace(sales.options, keep=tuple(like), date=date and spelled.get(date, date)),
        columns={column.name: column for column in stored},
        features=tuple(like),
    )


def open_columns(source: "str | os.PathLike[str] | DataFrame", options: ReadOptions) -> Columns:
    """Every column of a source, with the joined and derived ones, before any has a role."""
    options = roles.checked(options)
    return _all_columns(open_source(source, options), options)


def _all_columns(opened: Source, options: ReadOptions) -> Columns:
    columns = Columns(opened.table, options)
    if options.join and options.on:
        join(columns, options.join, options.on)
    for definition in options.derive:
        columns.add_derived(definition)
    return columns


def _usable_rows(
    opened: Source, columns: Columns, options: ReadOptions, like: dict[str, Kind]
) -> Sales:
    typed, sold_on = _read_roles(columns, options, like)
    ids, properties = columns.ids(options.id) if options.id else (None, None)
    account = exclusions.Account(columns.source_rows, opened.table.set_aside)
    if options.target:
        price, is_unreadable = typed[options.target].column.values, typed[options.target].is_stray
        exclusions.exclude_by_price(account, price, is_unreadable, options.min_price)
    else:
        price = np.full(len(columns.source_rows), np.nan)
    for condition in options.where:
        account.exclude(~columns.holds(condition), f"--where {condition}")
    if options.target and properties is not None and sold_on is not None:
        exclusions.exclude_repeats(account, properties, sold_on, price)
    if options.sale_key:
        exclusions.exclude_by_deed(account, columns.ids(options.sale_key)[1], properties)
    if not account.is_usable.any():
        raise InputError(f"Every row of {opened.table.title} is left out: {account.summary()}.")

    rows = None if account.is_usable.all() else np.flatnonzero(account.is_usable)
    usable = slice(None) if rows is None else rows
    selection = Selection(columns, options, typed, rows)
    n_lookalikes = 0
    if options.target and not options.sale_key:
        n_lookalikes = exclusions.count_lookalikes(
            price[usable],
            [column.values for column in selection.stored.values()],
            None if properties is None else properties[usable],
            None if sold_on is None else sold_on[usable],
        )
    excluded_rows, exclusion_reasons = account.excluded()
    return Sales(
        name=opened.name,
        sha256=opened.sha256,
        options=options,
        source_rows=columns.source_rows[usable],
        price=price[usable],
        property_ids=None if ids is None else ids[usable],
        property_codes=None
        if properties is None
        else exclusions.property_codes(properties[usable]),
        sold_on=None if sold_on is None else sold_on[usable],
        columns=selection.stored,
        features=selection.features,
        excluded_rows=excluded_rows,
        exclusion_reasons=exclusion_reasons,
        readings=selection.readings,
        n_lookalikes=n_lookalikes,
    )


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
