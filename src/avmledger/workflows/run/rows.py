"""Carrying out one audit, and gathering all its rows."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.far_sales import find_far_sales
from avmledger.audit.inputs import TEST, Split
from avmledger.audit.methods import is_light
from avmledger.audit.segments import Attribute, find_segments
from avmledger.ledger.part import Part, Staging
from avmledger.workflows.run import grouping
from avmledger.workflows.run.clusters import cluster_rows
from avmledger.workflows.run.grouping import Dimension
from avmledger.workflows.run.planning import PlannedRun
from avmledger.workflows.run.profile import has_ranges
from avmledger.workflows.run.roll_rows import ratio_rows
from avmledger.workflows.run.split_rows import (
    Tables,
    assignment_rows,
    audit_splits,
    interval_columns,
    joined,
)
from avmledger.workflows.workers import Workers

# Quick fits go to a worker in batches of about this many assignments.
_ROWS_IN_A_JOB = 400_000
ORDERS = dict.fromkeys(
    ("stored_assignments", "stored_scores", "stored_intervals"), ("split_no", "sale_no")
)


class _SaleTally:
    """Each sale's results over one regime's splits."""

    def __init__(self, n_sales: int) -> None:
        self._n_tests, self._valuations, self._misses = np.zeros((3, n_sales))

    def add(self, intervals: dict[str, np.ndarray]) -> None:
        rows = intervals["sale_no"].astype(np.intp) - 1
        np.add.at(self._n_tests, rows, 1.0)
        np.add.at(self._valuations, rows, intervals["valuation"])
        np.add.at(self._misses, rows, 1.0 - intervals["covered"])

    def mean_valuation(self) -> Floats:
        return self._mean(self._valuations)

    def miss_rate(self) -> Floats:
        return self._mean(self._misses)

    def _mean(self, totals: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return totals / self._n_tests


def audited_splits(audit: PlannedRun, workers: Workers) -> Iterator[tuple[str, Tables]]:
    """The rows of every split, in order, a batch at a time. A batch keeps to one regime."""
    light = is_light(audit.inputs.recipe)
    size = max(1, _ROWS_IN_A_JOB // len(audit.sales)) if light and not workers.client else 1
    regimes, jobs = [], []
    for regime, found in groupby(enumerate(audit.splits), lambda pair: _regime(pair[1])):
        numbered = list(found)
        for start in range(0, len(numbered), size):
            regimes.append(regime)
            jobs.append(numbered[start : start + size])
    yield from zip(regimes, workers.map(audit_splits, audit.inputs, jobs, light), strict=True)
    yield from _claimed_splits(audit)


def run_rows(
    audit: PlannedRun, workers: Workers, staging: Staging, advance: Callable[[int], None]
) -> list[Part]:
    """All of a run's rows but the one in stored_runs. `advance` hears of splits as they finish."""
    parts: dict[str, Part] = {}
    tallies: dict[str, _SaleTally] = {}
    for regime, tables in audited_splits(audit, workers):
        for table, columns in tables.items():
            parts.setdefault(table, Part(table, staging, order=ORDERS.get(table, ()))).add(columns)
        if regime not in tallies:
            tallies[regime] = _SaleTally(len(audit.sales))
        tallies[regime].add(tables["stored_intervals"])
        if regime in audit.options.regime:
            advance(len(tables["stored_splits"]["split_no"]))
    with ThreadPoolExecutor(1) as other_core:
        far_sales = other_core.submit(_far_sale_rows, audit)
        bands = [grouping.by_value_band(t.mean_valuation(), name) for name, t in tallies.items()]
        whole = Dimension("all", "all", ["all"], np.zeros(len(audit.sales), np.int8))
        dimensions = [whole, *bands, *audit.dimensions, *_segments(audit, tallies)]
    return [
        *parts.values(),
        *_subgroup_rows(dimensions, staging),
        *_cluster_rows(audit, dimensions, tallies),
        *ratio_rows(audit, 1 + sum(len(band.labels) for band in bands)),
        Part("stored_claims").add(_claim_columns(audit)),
        Part("stored_unused_rows").add(_unused_columns(audit)),
        _area_rows(audit),
        Part.of_rows("stored_far_sales", far_sales.result()),
    ]


def _regime(split: Split | int) -> str:
    return "random" if isinstance(split, int) else split.regime


def _claimed_splits(audit: PlannedRun) -> Iterator[tuple[str, Tables]]:
    """Supplied figures are tested as given on every sale, and again without any time adjustment."""
    claims, sale_nos = audit.claims, audit.inputs.sale_nos
    if claims is None:
        return
    rows = sale_nos - 1
    is_range = claims.lower[rows] <= claims.upper[rows]
    lower, upper = (np.where(is_range, b[rows], np.nan) for b in (claims.lower, claims.upper))
    prices = {"supplied": audit.inputs.price}
    if claims.time_factor is not None:
        prices["unadjusted"] = audit.sales.price[rows]
    for split_no, (regime, price) in enumerate(prices.items(), len(audit.splits)):
        tables = assignment_rows(Split(regime, None, np.full(len(rows), TEST, np.uint8)), sale_nos)
        tables["stored_intervals"] = interval_columns(
            sale_nos, price, claims.valuation[rows], lower, upper
        )
        yield regime, joined([(split_no, tables)])


def _segments(audit: PlannedRun, tallies: dict[str, _SaleTally]) -> list[Dimension]:
    """Search the claimed ranges if there are any, or else the first regime."""
    regime = "supplied" if has_ranges(audit.options) else audit.options.regime[0]
    sales, tally = audit.sales, tallies[regime]
    barred = {*grouping.made_of_price(sales), sales.options.date}
    if audit.options.cluster:
        barred.add(grouping.column_named(sales, audit.options.cluster).name)
    searchable = {*sales.features, *sales.options.keep} - barred
    attributes = [
        Attribute(name, column.values, column.labels if column.kind == "category" else None)
        for name, column in sales.columns.items()
        if name in searchable and column.kind != "date"
    ]
    attributes.append(Attribute("valuation", tally.mean_valuation()))
    dimensions = []
    # A building on both sides of the search would confirm its own bad luck.
    together = sales.property_codes if audit.clusters is None else audit.clusters
    for segment in find_segments(attributes, tally.miss_rate(), together):
        codes = np.full(len(sales), -1, np.int8)
        codes[segment.rows] = 0
        dimensions.append(
            Dimension("segment", "segment", [segment.description], codes, None, regime)
        )
    return dimensions


def _cluster_rows(
    audit: PlannedRun, dimensions: list[Dimension], tallies: dict[str, _SaleTally]
) -> list[Part]:
    if audit.clusters is None:
        return []
    price = np.full(len(audit.sales), np.nan)
    price[audit.inputs.sale_nos - 1] = audit.inputs.price
    outcomes = {}
    for regime in (name for name in tallies if name != "unadjusted"):
        # The cap keeps a token price from drowning all the other errors.
        error = np.clip(tallies[regime].mean_valuation() / price - 1, -0.5, 0.5)
        outcomes[regime] = {
            "miss_effect": [tallies[regime].miss_rate()],
            "error_effect": [error, np.abs(error)],
            "hit_effect": [1.0 * np.isnan(price)] if regime == "supplied" else [],
        }
    return cluster_rows(audit.clusters, dimensions, outcomes)


def _subgroup_rows(dimensions: list[Dimension], staging: Staging) -> list[Part]:
    subgroups = [_subgroup(dimensions[0], 0)]
    members = Part("stored_members", staging)
    for dimension in dimensions[1:]:
        rows = np.flatnonzero(dimension.codes >= 0)
        numbers = dimension.codes[rows].astype(np.int32) + len(subgroups)
        members.add({"sale_no": rows + 1, "subgroup_no": numbers})
        subgroups += [_subgroup(dimension, code) for code in range(len(dimension.labels))]
    numbered = [{"subgroup_no": i, **subgroup} for i, subgroup in enumerate(subgroups)]
    return [Part.of_rows("stored_subgroups", numbered), members]


def _subgroup(dimension: Dimension, code: int) -> dict[str, Any]:
    edges = [None, *(dimension.edges or ()), None]
    is_band = dimension.edges is not None and code + 1 < len(edges)
    return {
        "only_regime": dimension.only_regime,
        "kind": dimension.kind,
        "dimension": dimension.name,
        "subgroup": dimension.labels[code],
        "above": edges[code] if is_band else None,
        "up_to": edges[code + 1] if is_band else None,
    }


def _claim_columns(audit: PlannedRun) -> dict[str, Any]:
    columns = audit.claims.as_columns() if audit.claims else {}
    if roll := audit.sales.roll:
        columns["roll_row"] = np.append(roll.parcels.source_rows, np.nan)[roll.of_sales]
    return columns


def _far_sale_rows(audit: PlannedRun) -> list[dict[str, Any]]:
    return [
        {
            "sale_no": int(audit.inputs.sale_nos[row]),
            "feature": name,
            "value": value,
            "nearest": near,
        }
        for row, name, value, near in find_far_sales(audit.inputs.properties)
    ]


def _area_rows(audit: PlannedRun) -> Part:
    """Attributes that all came by one key share one set of rows."""
    sales, part = audit.sales, Part("stored_areas")
    names = list(dict.fromkeys(each.name for each in audit.dimensions if each.kind == "joined"))
    is_one_key = len({sales.join_keys[name] for name in names}) == 1
    for name in names[:1] if is_one_key else names:
        rows = {"sale_no": np.arange(1, len(sales) + 1), "area_no": grouping.areas_of(sales, name)}
        part.add(rows | ({} if is_one_key else {"dimension": [name] * len(sales)}))
    return part


def _unused_columns(audit: PlannedRun) -> dict[str, Any]:
    if audit.claims is None or (delivery := audit.claims.delivery) is None:
        return {}
    return {"source_row": delivery.unused_rows, "reason": delivery.unused_reasons}
