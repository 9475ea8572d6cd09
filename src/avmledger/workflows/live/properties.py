"""Reading the properties to value, as the columns that the run knows."""

import json
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from avmledger.arrays import Dates, Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.data.formats.table import is_mentioned
from avmledger.data.options import ReadOptions
from avmledger.data.sales.features import with_rare_hidden
from avmledger.data.sales.read import read_properties
from avmledger.data.sales.usable import Column, Sales
from avmledger.errors import InputError
from avmledger.ledger.connection import literal, quoted
from avmledger.options.live import ValueOptions
from avmledger.options.values import fixed_date
from avmledger.workflows.dataset_rows import cells
from avmledger.workflows.features import arrange
from avmledger.workflows.live.claimed import Claimed, claimed_in, figure_columns
from avmledger.workflows.live.model import LiveRun
from avmledger.workflows.live.run_defaults import RunDefaults, SupplierDefaults
from avmledger.workflows.live.spelling import with_known_labels
from avmledger.workflows.live.subgroups import calibration_dimension, monitored_dimensions
from avmledger.workflows.live.usable import UsableRows
from avmledger.workflows.run.grouping import column_named
from avmledger.workflows.run.split_rows import Columns


@dataclass(frozen=True, kw_only=True)
class Unsold:
    usable: UsableRows
    valued_on: Dates
    columns: dict[str, Column]  # Under the run's names, as they are stored.
    properties: Properties  # With the run's labels.
    claimed: Claimed | None  # A supplier's own ranges, if the run was audited on them.
    declined: Columns | None
    below: Floats | None
    held: frozenset[str]  # Columns that hold, or are made from, the last calibration date.
    skipped_conditions: list[str]
    absent_groups: list[str]


def read_unsold(given: ValueOptions, run: LiveRun) -> Unsold:
    sales, defaults = run.audit.sales, _defaults(given, run)
    if not defaults.base.id:
        raise InputError(
            f"Run {run.run_id} has no --id, and a later sale needs one to find its interval: "
            "name the property's id with --id."
        )
    held = _held_columns(defaults, run)
    rewritten = _formulas_at_held_date(defaults, held)
    wanted, by_area, absent = _wanted_columns(defaults, run, held)
    figures = figure_columns(given, run)
    day = fixed_date(given.date or date.today(), "--date")
    where, skipped = defaults.conditions([sales.options.target, sales.options.date, *held])
    numbers = (*figures.values(), *filter(None, [given.below]))
    options = replace(defaults.base, date=None if day else str(given.date), numbers=numbers)
    options = defaults.with_derived(replace(options, where=where), rewritten)
    kinds = {name: sales.columns[name].kind for name in wanted}
    try:
        read = read_properties(given.data, options, kinds)
    except InputError as error:
        raise defaults.explained(error) from None

    known = {name: with_known_labels(read.columns[name], sales.columns[name]) for name in wanted}
    read = replace(read, columns=read.columns | known)
    usable = UsableRows(read)
    valued_on = np.full(len(read), np.datetime64(day)) if read.sold_on is None else read.sold_on
    usable.exclude(np.isnat(valued_on), "no date")
    claimed = claimed_in(read, figures, run) if figures else None
    declined = _declined(usable, claimed, run, valued_on) if claimed else None
    rows = usable.rows
    columns = {name: _as_stored(_at(read.columns[name], rows), sales) for name in wanted}
    columns |= {name: _at(column, np.zeros(len(rows), int)) for name, column in held.items()}
    columns |= {name: _of_area(sales, name, columns) for name in by_area}
    features = [relabelled(columns[name], sales.columns[name]) for name in sales.features]
    properties = arrange(features, len(rows), None)
    if claimed:
        claimed = Claimed(*(values[rows] for values in vars(claimed).values()))
        properties = replace(properties, supplied=claimed.valuation)
    return Unsold(
        usable=usable,
        valued_on=valued_on[rows],
        columns=columns,
        properties=properties,
        claimed=claimed if run.has_ranges else None,
        declined=declined,
        below=_amounts(read, given.below, rows) if given.below else None,
        held=frozenset({*held, *rewritten}),
        skipped_conditions=skipped,
        absent_groups=absent,
    )


def _defaults(given: ValueOptions, run: LiveRun) -> RunDefaults:
    sales, file = run.audit.sales, json.loads(run.record["settings"]).get("file")
    of_sales = (given.data, given, sales.options, tuple(r.name for r in sales.readings))
    if file is None:
        return RunDefaults(*of_sales)
    return SupplierDefaults(*of_sales, ReadOptions.from_recorded(file["reading"]))


def relabelled(column: Column, like: Column) -> Column:
    """A category coded by the run's labels. One that the run never saw counts as missing."""
    if column.kind != "category":
        return column
    code_of = {label: code for code, label in enumerate(like.labels)}
    codes = np.array([*(code_of.get(label, -1) for label in column.labels), -1], np.int32)
    return replace(like, values=codes[column.values])


def _as_stored(column: Column, sales: Sales) -> Column:
    """In a feature that the user never named, a label that the run did not store stays unstored."""
    options = sales.options
    if column.kind != "category" or column.name in (
        *options.asked_for,
        *options.category,
        *options.keep,
    ):
        return column
    known = set(sales.columns[column.name].labels)
    return with_rare_hidden(column, np.array([label in known for label in column.labels], bool))


def _declined(usable: UsableRows, claimed: Claimed, run: LiveRun, valued_on: Dates) -> Columns:
    """The orders with no usable figures, which are then set aside."""
    faults = {"not valued": np.isnan(claimed.valuation)}
    if run.has_ranges:
        faults["no range"] = np.isnan(claimed.lower) | np.isnan(claimed.upper)
        faults["crossed range"] = claimed.lower > claimed.upper
    states = np.select(list(faults.values()), list(faults), "").astype(object)
    orders = usable.keys() | {"valued_on": valued_on[usable.rows], "state": states[usable.rows]}
    for state, is_faulty in faults.items():
        usable.set_aside(is_faulty, state)
    # Swapped columns are the user's slip, which must not be sealed as the supplier's.
    if (orders["state"] == "crossed range").any() and not len(usable.rows):
        raise InputError("Every range is crossed: are --lower and --upper the right way round?")
    return {name: values[orders["state"] != ""] for name, values in orders.items()}


def _amounts(read: Sales, column: str, rows: Ints) -> Floats:
    """An amount that is not positive is missing."""
    amounts = column_named(read, column).values[rows]
    return np.asarray(np.where(amounts > 0, amounts, np.nan))


def _held_columns(defaults: RunDefaults, run: LiveRun) -> dict[str, Column]:
    """The date of sale and the columns that it was made from, at the last calibration sale."""
    sales = run.audit.sales
    if sales.options.date is None or run.latest_row is None:
        return {}
    names = {sales.options.date, *defaults.inputs(defaults.formulas.get(sales.options.date, ""))}
    row = np.array([run.latest_row])
    return {name: _at(column, row) for name, column in sales.columns.items() if name in names}


def _formulas_at_held_date(defaults: RunDefaults, held: dict[str, Column]) -> dict[str, str]:
    """A column such as the age at sale must not carry the trend on either."""
    constants = ", ".join(f"{_as_sql(column)} as {quoted(name)}" for name, column in held.items())
    return {
        name: f"(select {sql}\nfrom (select {constants}))"
        for name, sql in defaults.formulas.items()
        if name not in held and not defaults.inputs(sql).isdisjoint(held)
    }


def _wanted_columns(
    defaults: RunDefaults, run: LiveRun, held: dict[str, Column]
) -> tuple[list[str], list[str], list[str]]:
    """The columns to read, the joined ones to look up by area, and the groups that are absent."""
    sales = run.audit.sales
    wanted = [name for name in sales.features if name not in held]
    for name in wanted:
        if is_mentioned("over", defaults.formulas.get(name, "")) and not defaults.is_given(name):
            raise InputError(
                f"The feature '{name}' was derived from many rows at once, so other rows would "
                "give it another meaning: put it in the file, or define it with --derive."
            )
    options = run.audit.options
    if any(own.assessment_level for own in options.own_strata):
        wanted.append(run.audit.dimensions[0].name)  # Each class has its own level.
    by_area, absent = [], []
    calibrated = calibration_dimension(run.audit)
    groups = [*monitored_dimensions(run.audit), *([calibrated] if calibrated else [])]
    for name in dict.fromkeys(group.name for group in groups):
        if name in wanted or name in held:
            continue
        key = sales.join_keys.get(name)
        is_of_area = sales.columns[name].is_joined and name not in defaults.formulas
        if defaults.can_make(name, held):
            wanted.append(name)
        elif is_of_area and key is not None and defaults.can_make(key):
            wanted.append(key)
            by_area.append(name)
        elif calibrated and name == calibrated.name:
            wanted.append(name)  # No interval can do without it, so the reader will ask for it.
        else:
            absent.append(name)
    return list(dict.fromkeys(wanted)), by_area, absent


def _of_area(sales: Sales, name: str, columns: dict[str, Column]) -> Column:
    """A joined attribute, as the run's sales in the same area had it."""
    key, attribute = sales.join_keys[name], sales.columns[name]
    row_of = {area: row for row, area in enumerate(cells(sales.columns[key]).tolist())}
    rows = np.array([row_of.get(area, -1) for area in cells(columns[key]).tolist()])
    return _at(attribute.padded(), rows)


def _at(column: Column, rows: np.ndarray) -> Column:
    return replace(column, values=column.values[rows])


def _as_sql(column: Column) -> str:
    [value] = cells(column).tolist()
    if value is None or value != value:
        return "null"
    if column.kind == "number":
        return f"{value:.0f}::bigint" if value.is_integer() else f"{value!r}::double"
    return f"date '{value}'" if column.kind == "date" else literal(value)
