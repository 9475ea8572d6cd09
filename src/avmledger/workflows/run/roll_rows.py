"""The rows of a ratio study: its standards, the deeds set aside, the roll and the neighbours."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.neighbours import nearest_sites
from avmledger.data.parsing.labels import label_key
from avmledger.data.sales.exclusions import row_codes
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.ledger.part import Part
from avmledger.options.run import RunOptions
from avmledger.workflows.run.grouping import Dimension, by_column, column_named, has_column
from avmledger.workflows.run.planning import PlannedRun
from avmledger.workflows.run.profile import RANGED_STATISTICS
from avmledger.workflows.run.strata import assessed_shares


def ratio_rows(audit: PlannedRun, first_no: int) -> list[Part]:
    """`first_no` is the number of the first stratum's subgroup."""
    profile = audit.profile
    setting = {name: profile[name] for name in ("confidence", "group_tolerance", "min_sales")}
    setting |= {"split_no": len(audit.splits) if audit.claims else 0, "profile": profile["name"]}
    ranges, strata = _ranges(profile, None), []
    for i, stratum in enumerate(audit.strata):
        number = first_no + i if i < len(audit.dimensions[0].labels) else None
        ranges += _ranges(stratum.profile, number) if number else []
        strata.append(
            {
                "subgroup_no": number,
                "dimension": audit.dimensions[0].name,
                "stratum": stratum.name,
                "profile": stratum.profile["name"],
                "edition": stratum.profile["edition"],
                "assessment_level": stratum.assessment_level,
            }
        )
    return [
        Part.of_rows("stored_ratio_ranges", ranges),
        Part.of_rows("stored_ratio_settings", [setting]),
        Part.of_rows("stored_strata", strata),
        *_deed_lots(audit),
        *_parcels(audit),
        *_neighbours(audit),
    ]


def roll_record(sales: Sales, options: RunOptions) -> dict[str, Any]:
    """What the roll is and what became of its rows, with none of its cells."""
    assert sales.roll is not None
    parcels = sales.roll.parcels
    return {
        "name": parcels.name,
        "sha256": parcels.sha256,
        "reading": {key: value for key, value in parcels.options.changed().items() if value},
        "prior": options.prior,
        "n_parcels": len(parcels),
        "left_out": dict(Counter(parcels.exclusion_reasons.tolist()).most_common()),
        "unapplied": sales.roll.unapplied,
        "n_unmatched": int((sales.roll.of_sales < 0).sum()),
    }


def _ranges(profile: dict[str, Any], subgroup_no: int | None) -> list[dict[str, Any]]:
    scale = {"median_ratio": profile["target"]}
    return [
        {
            "statistic": name,
            "range_low": profile[name][0] * scale.get(name, 1),
            "range_high": profile[name][1] * scale.get(name, 1),
            "subgroup_no": subgroup_no,
        }
        for name in RANGED_STATISTICS
    ]


def _amounts(rows: Sales, name: str, options: RunOptions) -> Floats:
    given = column_named(rows, name).values
    return np.asarray(np.where(given > 0, given / assessed_shares(rows, options), np.nan))


def _deed_lots(audit: PlannedRun) -> Iterator[Part]:
    lots, claims = audit.sales.deed_lots, audit.claims
    if lots and claims and not claims.delivery and not claims.sources:
        columns = {
            "source_row": lots.source_rows,
            "property_id": lots.property_ids,
            "sold_on": lots.sold_on,
            "price": lots.price,
            "valuation": _amounts(lots, audit.options.valuation[0], audit.options),
        }
        yield Part("stored_deed_lots").add({k: v for k, v in columns.items() if v is not None})


def _parcels(audit: PlannedRun) -> Iterator[Part]:
    """Parcels that share their stratum and all their groups make a cell."""
    if audit.sales.roll is None:
        return
    parcels, options = audit.sales.roll.parcels, audit.options
    dimensions = [Dimension("all", "all", ["all"], np.zeros(len(parcels), np.int32))]
    dimensions += filter(None, (_in_roll(parcels, each) for each in audit.dimensions))
    cells = row_codes(*(dimension.codes for dimension in dimensions))
    columns = {
        "source_row": parcels.source_rows,
        "cell_no": cells,
        "valuation": _amounts(parcels, options.valuation[0], options),
    }
    if options.prior:
        columns["prior"] = _prior(parcels, options)
    yield Part("stored_parcels", order=["source_row"]).add(columns)
    firsts, part = np.unique(cells, return_index=True)[1], Part("stored_roll_cells")
    for dimension in dimensions:
        labels = np.array(dimension.labels, object)[dimension.codes[firsts]]
        names = [dimension.name] * len(firsts)
        part.add({"cell_no": np.arange(len(firsts)), "dimension": names, "subgroup": labels})
    yield part


def _prior(parcels: Sales, options: RunOptions) -> Floats:
    name, own = (column_named(parcels, str(c)).name for c in (options.prior, *options.valuation))
    if name == own:
        raise InputError(f"'{name}' cannot be both the --valuation and the --prior.")
    prior = _amounts(parcels, name, options)
    if np.isnan(prior).all():
        raise InputError(f"The column '{name}' holds no value for any parcel: check --prior.")
    return prior


def _in_roll(parcels: Sales, of_sales: Dimension) -> Dimension | None:
    """The same grouping of the parcels, with the sales' spelling of each label."""
    if of_sales.kind != "column" or not has_column(parcels, of_sales.name):
        return None
    kind = column_named(parcels, of_sales.name).kind
    if kind == "date" or (kind == "category" and of_sales.edges is not None):
        return None
    found = by_column(parcels, of_sales.name, as_codes=True, edges=of_sales.edges)
    return Dimension(of_sales.name, "column", _spelled(found.labels, of_sales.labels), found.codes)


def _spelled(labels: Sequence[str], like: Sequence[str]) -> list[str]:
    spellings = {label_key(label): label for label in like}
    known = set(like)
    return [
        label if label in known else spellings.setdefault(label_key(label), label)
        for label in labels
    ]


def _neighbours(audit: PlannedRun) -> Iterator[Part]:
    if audit.sales.points is None:
        return
    points = audit.sales.points[audit.inputs.sale_nos - 1]
    is_located = ~np.isnan(points).any(axis=1)
    if found := nearest_sites(points[is_located]):
        site_of, nearest = found
        sale_nos = audit.inputs.sale_nos[is_located]
        yield Part("stored_sites").add({"sale_no": sale_nos, "site_no": site_of})
        sites = np.arange(len(nearest)).repeat(nearest.shape[1])
        yield Part("stored_neighbours").add({"site_no": sites, "neighbour_no": nearest.ravel()})
