"""`run --cascade`: a sealed order, followed on later sales as one more supplier."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from avmledger.arrays import NO_DATE, Floats, Ints
from avmledger.audit.cascade import Grid, first_hits
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.ledger.digest import json_digest
from avmledger.ledger.reader import Reader, Row
from avmledger.options.run import RunOptions
from avmledger.options.suppliers import SuppliedOptions
from avmledger.wording import counted, listed
from avmledger.workflows.cascade.rows import areas_of
from avmledger.workflows.run.planning import PlannedRun, each_run, plan_runs
from avmledger.workflows.run.record import run_record
from avmledger.workflows.run.supplied import Stated


@dataclass(frozen=True)
class SealedOrder:
    cascade_id: int
    names: list[str]  # Of the ranked suppliers.
    run_ids: list[int]
    specs: list[str]
    areas: list[tuple[str, ...]]
    grid: Grid
    orders: Ints  # For each cell, positions in `names`.

    def choices(self, sales: Sales, valuations: Floats) -> tuple[Ints, int]:
        """Each sale's supplier, and the number of sales in areas that the cascade never saw."""
        found = areas_of(sales, self.specs)
        places = {_loosely(area): i for i, area in enumerate(self.areas)}
        places |= {area: i for i, area in enumerate(self.areas)}
        known = [places.get(area, places.get(_loosely(area), -1)) for area in found.labels]
        areas = np.array([*known, -1])[found.codes]
        cells = self.grid.cells(areas, valuations)
        return first_hits(valuations, self.orders[cells]), int((areas < 0).sum())


def sealed_order(reader: Reader, cascade_id: int) -> SealedOrder:
    key = {"cascade_id": cascade_id}
    if not (found := reader.select(Row, "stored_cascades", **key)):
        raise InputError(
            f"There is no cascade {cascade_id} in {reader.path}: seal one with `avmledger cascade`."
        )
    offered = reader.select(Row, "cascade_suppliers", "run_id", **key)
    suppliers = {each["run_id"]: each["name"] for each in offered if not each["left_out"]}
    cells = reader.select(Row, "stored_cascade_cells", "cell_no", **key)
    areas = list(dict.fromkeys(tuple(json.loads(cell["area"])) for cell in cells[1:]))
    ranks = reader.select_arrays("stored_cascade_ranks", "cell_no, position", fold=0, **key)
    return SealedOrder(
        cascade_id=cascade_id,
        names=list(suppliers.values()),
        run_ids=list(suppliers),
        specs=json.loads(found[0]["areas"]),
        areas=areas,
        grid=Grid(len(areas), json.loads(found[0]["tiers"])),
        orders=np.searchsorted(list(suppliers), ranks["run_id"]).reshape(len(cells), -1),
    )


def cascade_runs(
    reader: Reader, options: RunOptions, audits: Sequence[PlannedRun]
) -> list[PlannedRun]:
    """The cascade's own runs, from those of the plan's suppliers."""
    order, sales = sealed_order(reader, options.cascade or 0), audits[0].sales
    members = _members(order, audits)
    figures = [member.claims for member in members if member.claims]
    _refuse_known_sales(reader, order, sales, figures[0].valuation)
    try:
        stated, n_unseen = followed(order, sales, figures)
    except InputError as error:
        raise InputError(
            f"Cascade {order.cascade_id} is by {listed(order.specs)}. {error}"
        ) from None
    if n_unseen == len(sales):
        raise InputError(
            f"No sale is in an area of cascade {order.cascade_id}, such as "
            f"'{', '.join(order.areas[0])}': is {listed(order.specs)} written another way here?"
        )
    # These make it a new run when a supplier's file changes, and let `verify` find their runs.
    digests = [json_digest(run_record(member)["settings"]) for member in members]
    stated = replace(stated, sources={"suppliers": digests, "n_unseen": n_unseen})
    name = f"Cascade {order.cascade_id}"
    own = SuppliedOptions(
        name=name,
        valuation="cascade",
        valued_on=None if stated.valued_on is None else "cascade",
        time_adjust=options.time_adjust,
        price_index=options.price_index,
    )
    runs = each_run(replace(options, supplier=(), is_vendor=True, **vars(own)))
    return plan_runs(sales, runs, stated={name: stated})


def followed(order: SealedOrder, sales: Sales, figures: Sequence[Stated]) -> tuple[Stated, int]:
    """Ranges and scores are not carried over, since each supplier's claim something different."""
    valuations = np.array([each.valuation for each in figures])
    chosen, n_unseen = order.choices(sales, valuations)
    picks, nothing = (chosen, np.arange(len(sales))), np.full(len(sales), np.nan)
    valued_on = None
    if any(each.valued_on is not None for each in figures):
        undated = np.full(len(sales), NO_DATE)
        dates = [undated if each.valued_on is None else each.valued_on for each in figures]
        valued_on = np.array(dates)[picks]
    return Stated(valuations[picks], nothing, nothing, None, None, valued_on), n_unseen


def _members(order: SealedOrder, audits: Sequence[PlannedRun]) -> list[PlannedRun]:
    named = {audit.options.name or audit.options.valuation[0]: audit for audit in audits}
    folded: Mapping[str, PlannedRun] = {name.casefold(): audit for name, audit in named.items()}
    if missing := [name for name in order.names if name.casefold() not in folded]:
        raise InputError(
            f"Cascade {order.cascade_id} needs {listed(map(repr, missing))}, but the suppliers "
            f"here are {listed(map(repr, named))}: they are matched by name."
        )
    return [folded[name.casefold()] for name in order.names]


def _refuse_known_sales(reader: Reader, order: SealedOrder, sales: Sales, values: Floats) -> None:
    """A sale is known by its property, date and price or, with no ids, by a valuation too."""
    known = reader.fetch_arrays("cascade/chosen_on", run_id=order.run_ids[0])
    now: dict[str, Any] = {"price": sales.price}
    if sales.sold_on is not None and np.ma.count(known["day"]):
        now["day"] = sales.sold_on.astype(np.int64)
        known["day"] = np.ma.filled(known["day"], np.iinfo(np.int64).min)  # As NaT is.
    if sales.property_ids is not None and np.ma.count(known["property_id"]):
        now["property_id"] = sales.property_ids
    else:
        now["valuation"] = values
    before, after = (
        zip(*(_comparable(name, side[name]) for name in now), strict=True) for side in (known, now)
    )
    seen = set(before)
    if repeats := [row for row, key in enumerate(after) if key in seen]:
        raise InputError(
            f"{counted(len(repeats), 'sale')} here helped to choose cascade {order.cascade_id} "
            f"(the first is on row {sales.source_rows[repeats[0]]}), and would flatter it: audit "
            "it on later sales, or leave these out with --where."
        )


def _comparable(name: str, values: np.ndarray) -> list[Any]:
    cells: list[Any] = values.tolist()
    return [_plain(cell or "") for cell in cells] if name == "property_id" else cells


def _loosely(area: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_plain, area))


def _plain(text: str) -> str:
    """Another quarter's file may differ in case, punctuation and leading zeros."""
    return "".join(filter(str.isalnum, text.casefold())).lstrip("0")
