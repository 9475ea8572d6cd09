"""A run's clusters, from --cluster or from its coordinates, and their design effects as rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit import clusters
from avmledger.coordinates import in_degrees
from avmledger.data.sales.exclusions import repeats
from avmledger.data.sales.usable import Column, Sales
from avmledger.errors import InputError
from avmledger.ledger.part import Part
from avmledger.workflows.run.grouping import Dimension, column_named

MIN_CLUSTERS = 10


def named_clusters(sales: Sales, name: str) -> Ints:
    column = column_named(sales, name)
    units = clusters.units(_codes(column), sales.property_codes)
    if units.max() + 1 < MIN_CLUSTERS:
        raise InputError(
            f"--cluster needs at least {MIN_CLUSTERS} clusters, such as buildings, but "
            f"'{column.name}' gives {units.max() + 1}: for districts, use --group."
        )
    return units


def located_clusters(sales: Sales, dimensions: Sequence[Dimension]) -> Ints | None:
    """Sales with identical stored coordinates, unless those merely locate a named group."""
    names = in_degrees(name for name, column in sales.columns.items() if column.kind == "number")
    if names is None:
        return None
    points = clusters.by_location(*(sales.columns[name].values for name in names))
    if points is None or any(_is_fixed_by(dimension, points) for dimension in dimensions):
        return None
    units = clusters.units(points, sales.property_codes)
    return units if units.max() + 1 < len(units) else None


def shared_sales(sales: Sales) -> Ints | None:
    """Rows that are one sale, such as those of two years' rolls, share the error in its price."""
    is_shared = sales.sold_on is not None and count_repeats(sales, [])
    return sales.property_codes if is_shared else None


def count_repeats(sales: Sales, groups: Sequence[Ints]) -> int:
    codes, sold_on = sales.property_codes, sales.sold_on
    if codes is None or (sold_on is None and not sales.options.sale_key):
        return 0
    keys = [codes, sales.price, *groups]
    if sold_on is None:
        return int(repeats(keys, np.ones(len(sales), bool)).sum())
    return int(repeats([sold_on, *keys], ~np.isnat(sold_on)).sum())


def cluster_rows(
    units: Ints,
    dimensions: Sequence[Dimension],
    outcomes: Mapping[str, Mapping[str, Sequence[Floats]]],
) -> list[Part]:
    """`dimensions` are in subgroup order. Each effect is the largest of its outcomes'."""
    effects = Part("stored_design_effects")
    first_no = 0
    for dimension in dimensions:
        n_groups = len(dimension.labels)
        for regime, measured in outcomes.items():
            if n_groups and dimension.only_regime in (None, regime):
                columns: dict[str, Any] = {
                    "regime": [regime] * n_groups,
                    "subgroup_no": first_no + np.arange(n_groups),
                }
                for name, each in measured.items():
                    found = [
                        clusters.design_effects(outcome, units, dimension.codes, n_groups)
                        for outcome in each
                    ]
                    # Rounding keeps the last bits of a sum out of the digests.
                    columns[name] = np.max([np.ones(n_groups), *found], axis=0).round(6)
                effects.add(columns)
        first_no += n_groups
    return [Part("stored_clusters").add(cluster_columns(units)), effects]


def cluster_columns(units: Ints) -> dict[str, Ints]:
    shared = np.flatnonzero(np.bincount(units)[units] > 1)
    return {"sale_no": shared + 1, "cluster_no": units[shared]}


def _codes(column: Column) -> Ints:
    if column.kind == "category":
        return column.values
    codes = np.unique(column.values, return_inverse=True)[1]
    return np.where(np.isnan(column.values), -1, codes)


def _is_fixed_by(dimension: Dimension, points: Ints) -> bool:
    if dimension.kind not in ("column", "joined"):
        return False
    is_located = points >= 0
    groups, points = dimension.codes[is_located], points[is_located]
    point_of_group = np.zeros(len(dimension.labels), int)
    point_of_group[groups] = points
    return bool((point_of_group[groups] == points).all())
