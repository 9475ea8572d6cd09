"""A file of all the parcels, sold or not, beside the sales."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Flags, Ints, Texts
from avmledger.data.cells import shown
from avmledger.data.formats.delimited import WrongEncoding
from avmledger.data.formats.table import folded, is_mentioned
from avmledger.data.options import ReadOptions
from avmledger.data.parsing.labels import label_key
from avmledger.data.sales.columns import Columns
from avmledger.data.sales.exclusions import Account, repeats
from avmledger.data.sales.read import open_columns
from avmledger.data.sales.usable import Column, Roll, Sales
from avmledger.data.suppliers.ids import PropertyIndex
from avmledger.errors import InputError
from avmledger.options.rolls import RollFileOptions
from avmledger.shell import quote
from avmledger.wording import counted


@dataclass(frozen=True)
class Wanted:
    """The columns to take from a roll. It need not have the `groups`."""

    valuation: str
    prior: str | None
    stratum: str | None
    groups: Sequence[str]


def lend_roll(columns: Columns, file: RollFileOptions, wanted: Wanted) -> Roll:
    """Reads the roll, and lends the sales those of its columns that they lack."""
    given = columns.options
    roll = _open(file, given, wanted)
    lent = list(roll.names)
    # A roll can hold its parcels' last sales, which say nothing of the unsold ones.
    of_sales = [str(given.target), *filter(None, [given.date])]
    lacking = [name for name in columns.names if not _has(roll, name)]
    for name, sql in columns.formulas.items():
        if name in lacking and not _mentions(sql, [*of_sales, *lacking]):
            roll.add_derived(f"{name}={sql}")
            lacking.remove(name)
    roles = {"--valuation": wanted.valuation, "--prior": wanted.prior, "--stratum": wanted.stratum}
    kept = _kept_columns(roll, roles, wanted.groups)

    ids = roll.ids([roll.find(name, "the roll's `id`") for name in roll.options.id])[0]
    index = PropertyIndex(ids, "the roll")
    account = Account(roll.source_rows, roll.table.set_aside)
    for condition in file.where:
        account.exclude(~roll.holds(condition), f"where {condition}")
    account.exclude(index.of_rows < 0, "no id")
    could_match = np.flatnonzero(account.is_usable)
    not_parcels = [name for name in columns.names if folded(name) not in map(folded, kept)]
    unsure = []
    for condition in given.where:
        if not _mentions(condition, roll.names) or _mentions(condition, [*of_sales, *lacking]):
            continue
        if _mentions(condition, not_parcels):
            unsure.append(condition)
        else:
            account.exclude(~roll.holds(condition), f"--where {condition}")
    values = [column.values for column in kept.values()]
    account.exclude(repeats([index.of_rows, *values], account.is_usable), "repeated")
    _refuse_rivals(roll, ids, index.of_rows, account.is_usable)

    # A sale whose parcel --where leaves out still takes its columns, to be left out the same way.
    row_of = np.full(len(index) + 1, -1)
    for rows in (could_match, np.flatnonzero(account.is_usable)):
        row_of[index.of_rows[rows]] = rows
    sales_ids = columns.ids([columns.find(name, "--id") for name in given.id])[0]
    matches = row_of[index.find(sales_ids, columns.table.title)]
    columns.borrow(roll, lent, matches)

    account.exclude(~(kept[roll.find(wanted.valuation, "")].values > 0), "not valued")
    usable = np.flatnonzero(account.is_usable)
    if not len(usable):
        raise InputError(f"Every row of {roll.table.title} is left out: {account.summary()}.")
    position = np.full(len(ids) + 1, -1)
    position[usable] = np.arange(len(usable))
    excluded_rows, reasons = account.excluded()
    parcels = Sales(
        name=roll.table.title if isinstance(file.data, str) else roll.source.name,
        sha256=roll.source.sha256,
        options=ReadOptions.of(file),
        source_rows=roll.source_rows[usable],
        price=np.full(len(usable), np.nan),
        property_ids=None,
        property_codes=None,
        sold_on=None,
        columns={name: column.at(usable) for name, column in kept.items()},
        features=(),
        excluded_rows=excluded_rows,
        exclusion_reasons=reasons,
        readings=(),
        n_lookalikes=0,
    )
    return Roll(parcels, position[matches], unsure)


def refuse_disagreement(sales: Sales, own: Column, in_roll: Column) -> None:
    """The sales must be tested on the values and classes that the roll really has."""
    assert sales.roll is not None and sales.property_ids is not None
    theirs = in_roll.beside(sales.roll.of_sales)
    if own.kind == "category":
        mine, other = (np.array([*map(label_key, c.labels), " "])[c.values] for c in (own, theirs))
        differs = mine != other
    else:
        differs = ~np.isclose(own.values, theirs.values, rtol=1e-9, atol=0)
    if len(rows := np.flatnonzero(differs & (sales.roll.of_sales >= 0))):
        raise InputError(
            f"The sales and {sales.roll.parcels.name} disagree on '{own.name}' for "
            f"{counted(len(rows), 'sale')}, such as that of {shown(sales.property_ids[rows[0]])}. "
            f"To use the roll's, add --ignore {quote(own.name)}."
        )


def _open(file: RollFileOptions, given: ReadOptions, wanted: Wanted) -> Columns:
    options = ReadOptions.of(
        file,
        id=file.id or given.id,
        keep=(wanted.valuation, *filter(None, [wanted.prior, wanted.stratum])),
        category=given.category,
        decimal=file.decimal or given.decimal,
        date_format=file.date_format or given.date_format,
    )
    try:
        return open_columns(file.data, options)
    except WrongEncoding as error:  # --encoding is the sales'.
        advice = "save it as UTF-8, or give its `encoding` in a plan's [roll] table"
        raise InputError(f"{error.fault}; {advice}.") from None


def _kept_columns(
    roll: Columns, roles: dict[str, str | None], groups: Sequence[str]
) -> dict[str, Column]:
    kept = {}
    for name in (roll.find(group, "") for group in groups if _has(roll, group)):
        is_told = folded(name) in map(folded, roll.options.category)
        kept[name] = (roll.read_as(name, "category") if is_told else roll.infer(name)).column
    for option, given in roles.items():
        if given is not None:
            name, is_class = roll.find(given, option), option == "--stratum"
            typed = roll.read_as(name, "category" if is_class else "number", is_amount=not is_class)
            kept[name] = typed.column
    return kept


def _refuse_rivals(roll: Columns, ids: Texts, parcels: Ints, is_usable: Flags) -> None:
    for row in np.flatnonzero(repeats([parcels], is_usable))[:1]:
        first = np.argmax(is_usable & (parcels == parcels[row]))
        raise InputError(
            f"Rows {roll.source_rows[first]} and {roll.source_rows[row]} of {roll.table.title} "
            f"differ, but both are for {shown(ids[row])}. A roll has one row for each parcel: "
            "name more columns with --id, or keep one year's rows with --where."
        )


def _has(columns: Columns, name: str) -> bool:
    return folded(name) in map(folded, columns.names)


def _mentions(sql: str, names: Sequence[str]) -> bool:
    return any(is_mentioned(name, sql) for name in names)
