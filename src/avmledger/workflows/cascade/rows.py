"""A cascade's rows, worked out from its suppliers' sealed runs. `verify` works them out again."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from avmledger.arrays import Ints
from avmledger.audit import cascade as ranking
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.ledger.digest import canonical_json
from avmledger.ledger.part import Part
from avmledger.ledger.reader import Reader, Row
from avmledger.options.values import parse_group
from avmledger.workflows.dataset_rows import stored_sales
from avmledger.workflows.run import grouping

FALLBACK = "(any other)"


@dataclass(frozen=True)
class Areas:
    specs: list[str]  # As for --group, with each column spelled as in the file.
    labels: list[tuple[str, ...]]  # Of each area that has a sale.
    codes: Ints  # Each sale's position in `labels`, or −1 if a column is blank for it.


def areas_of(sales: Sales, specs: Sequence[str]) -> Areas:
    codes = np.zeros(len(sales), np.int64)
    labels: list[tuple[str, ...]] = [()]
    spelled = []
    for spec in specs:
        name, _ = parse_group(spec)
        if grouping.stored_column(sales, name).kind == "date":
            raise InputError(f"'{name}' holds dates, which later sales will not share: name areas.")
        found = grouping.by_column(sales, spec, as_codes=True)
        spelled.append(found.name + spec.removeprefix(name))
        is_known = (codes >= 0) & (np.array(found.labels) != grouping.MISSING)[found.codes]
        width = len(found.labels)
        seen, places = np.unique((codes * width + found.codes)[is_known], return_inverse=True)
        labels = [(*labels[code // width], found.labels[code % width]) for code in seen.tolist()]
        codes = np.full(len(sales), -1)
        codes[is_known] = places
    return Areas(spelled, labels, codes)


def cascade_rows(
    reader: Reader, run_ids: Sequence[int], specs: Sequence[str], edges: Sequence[float]
) -> tuple[list[str], list[Part]]:
    """The areas' columns as spelled in the file, and the cells, sales and ranks."""
    [first] = reader.select(Row, "stored_runs", run_id=run_ids[0])
    sales = stored_sales(reader, first["dataset_id"])
    areas = areas_of(sales, specs)
    grid = ranking.Grid(len(areas.labels), edges)
    if grid.n_cells > grouping.MAX_SUBGROUPS:
        raise InputError(
            f"That makes {grid.n_cells - 1:,} cells, and a cascade can have "
            f"{grouping.MAX_SUBGROUPS - 1:,}: choose coarser areas or fewer tiers."
        )
    claims = [reader.fetch_arrays("cascade/claims", run_id=run_id) for run_id in run_ids]
    valuations, prices = (
        np.array([np.ma.filled(each[name], np.nan) for each in claims])
        for name in ("valuation", "price")
    )
    cells, units = grid.cells(areas.codes, valuations), _units(reader, run_ids[0], sales)
    folds = ranking.folds_of(units)
    orders = ranking.rank(valuations, prices, cells, folds, grid)
    placed = {"sale_no": np.arange(1, len(sales) + 1), "cell_no": cells, "unit_no": units}
    return areas.specs, [
        Part.of_rows("stored_cascade_cells", _cell_rows(areas, edges)),
        Part("stored_cascade_sales", order=["sale_no"]).add(placed | {"fold": folds}),
        Part("stored_cascade_ranks").add(rank_columns(orders, run_ids)),
    ]


def rank_columns(orders: Ints, run_ids: Sequence[int]) -> dict[str, Ints]:
    fold, cell_no, place = np.indices(orders.shape).reshape(3, -1)
    ranked = np.array(run_ids)[orders.ravel()]
    return {"fold": fold, "cell_no": cell_no, "position": place + 1, "run_id": ranked}


def _units(reader: Reader, run_id: int, sales: Sales) -> Ints:
    """Equal for the sales of one property or cluster, which must not vouch for each other."""
    codes = sales.property_codes
    units = np.arange(len(sales)) if codes is None else codes.astype(np.int64)
    clustered = reader.select_arrays("stored_clusters", run_id=run_id)
    units[clustered["sale_no"] - 1] = len(sales) + clustered["cluster_no"]
    return units


def _cell_rows(areas: Areas, edges: Sequence[float]) -> list[Row]:
    limits: list[float | None] = [None, *edges, None]
    tiers = list(zip(grouping.band_labels(edges), pairwise(limits), strict=True))
    rows: list[Row] = [{"cell": FALLBACK, "area": None, "above": None, "up_to": None}]
    rows += [
        {
            "cell": ", ".join([*area, tier] if edges else area) or "all",
            "area": canonical_json(area),
            "above": above,
            "up_to": up_to,
        }
        for area, (tier, (above, up_to)) in product(areas.labels, tiers)
    ]
    return [{"cell_no": cell_no, **row} for cell_no, row in enumerate(rows)]
