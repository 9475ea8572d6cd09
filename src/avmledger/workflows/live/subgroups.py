"""Placing new properties in a run's subgroups and calibration groups."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.conformal import value_bands
from avmledger.data.sales.usable import Column
from avmledger.ledger.reader import Reader, Row
from avmledger.workflows.run.grouping import MISSING, Dimension, by_column
from avmledger.workflows.run.planning import PlannedRun

_OF_COLUMNS = ("column", "joined")


@dataclass(frozen=True)
class Subgroups:
    """Those that are monitored: the value bands of the run's first regime, then its columns'."""

    band_edges: Floats
    dimensions: list[Dimension]
    numbers: list[Ints]  # For the bands and then each dimension, the subgroup_no of each label.

    @classmethod
    def of_run(cls, reader: Reader, run_id: int, audit: PlannedRun) -> Subgroups:
        rows = reader.select(Row, "subgroups", "subgroup_no", run_id=run_id)
        bands = [row for row in rows if row["kind"] == "value_band"]
        bands = [row for row in bands if row["only_regime"] == bands[0]["only_regime"]]
        dimensions = monitored_dimensions(audit)
        names = {dimension.name for dimension in dimensions}
        others = [r for r in rows if r["kind"] in _OF_COLUMNS and r["dimension"] in names]
        numbers = np.array([row["subgroup_no"] for row in (*bands, *others)], np.int32)
        ends = np.cumsum([len(bands), *(len(dimension.labels) for dimension in dimensions)])
        edges = np.array([band["up_to"] for band in bands[:-1]], np.float64)
        return cls(edges, dimensions, np.split(numbers, ends[:-1]))

    def codes(self, valuation: Floats, columns: Mapping[str, Column]) -> list[Ints]:
        """Each property's position in each of `numbers`, or -1."""
        nowhere = np.full(len(valuation), -1)
        return [value_bands(self.band_edges, valuation)] + [
            codes_in(dimension, columns[dimension.name]) if dimension.name in columns else nowhere
            for dimension in self.dimensions
        ]


def monitored_dimensions(audit: PlannedRun) -> list[Dimension]:
    """Periods are left out: a later file falls in none of them."""
    return [
        dimension
        for dimension in audit.dimensions
        if dimension.kind in _OF_COLUMNS and audit.sales.columns[dimension.name].kind != "date"
    ]


def calibration_dimension(audit: PlannedRun) -> Dimension | None:
    if audit.inputs.calibration_labels is None:
        return None
    return by_column(audit.sales, audit.options.calibrate_by or "")


def codes_in(dimension: Dimension, column: Column) -> Ints:
    """Each value's position among the dimension's labels, or -1 for one that it does not have."""
    if column.kind == "date":
        return np.full(len(column.values), -1)
    code_of = {label: code for code, label in enumerate(dimension.labels)}
    missing = code_of.get(MISSING, -1)
    if column.kind == "category":
        labels, positions = list(column.labels), column.values
    elif dimension.edges is not None:
        bands = value_bands(np.array(dimension.edges), column.values)
        return np.where(np.isnan(column.values), missing, bands)
    else:
        distinct, positions = np.unique(column.values, return_inverse=True)
        labels = [MISSING if np.isnan(value) else f"{value + 0.0:.15g}" for value in distinct]
    codes: Ints = np.array([*(code_of.get(label, -1) for label in labels), missing])[positions]
    return codes
