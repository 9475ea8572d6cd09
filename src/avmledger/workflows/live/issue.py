"""From valuations and the thresholds in force to issued intervals, and their rows."""

from dataclasses import replace

import numpy as np

from avmledger.arrays import Flags, Ints
from avmledger.audit import conformal
from avmledger.audit.results import Intervals
from avmledger.ledger.part import Part, Stamped, stamp
from avmledger.ledger.reader import Reader
from avmledger.workflows.dataset_rows import cells
from avmledger.workflows.features import as_numbers
from avmledger.workflows.live.calibration import Calibration
from avmledger.workflows.live.model import Appraisal, LiveRun
from avmledger.workflows.live.properties import Unsold
from avmledger.workflows.live.revalue import column_numbers
from avmledger.workflows.live.subgroups import Subgroups, calibration_dimension, codes_in
from avmledger.workflows.run.split_rows import Columns


def intervals_of(
    run: LiveRun, unsold: Unsold, appraisal: Appraisal, calibration: Calibration
) -> Intervals:
    """Settled sales are held out, so once they calibrate, cv-plus is a split method too."""
    prediction, thresholds = appraisal.prediction, calibration.thresholds
    groups: Ints = np.zeros(len(prediction.valuation), np.int32)
    fitted = appraisal.as_fitted
    if fitted is not None and fitted.fold_valuations is not None and not calibration.calibration_no:
        return replace(fitted, groups=groups)
    if thresholds.band_edges is not None:
        groups = conformal.value_bands(thresholds.band_edges, prediction.valuation)
    elif dimension := calibration_dimension(run.audit):
        groups = codes_in(dimension, unsold.columns[dimension.name])
    q = conformal.thresholds_for(thresholds.q, groups)
    lower, upper = conformal.bounds(prediction, q, run.record["is_log_scale"])
    return Intervals(np.arange(len(groups)), prediction, lower, upper, groups)


def compare_with_ledger(
    reader: Reader, run_id: int, calibration_no: int, issued: Columns
) -> tuple[Flags, Flags]:
    """Which rows are new, and which come too late for a sale that is already settled."""
    names = ("property_id", "valuation", "lower_bound", "upper_bound")
    batch = {name: issued[name] for name in names} | {"day": issued["valued_on"].astype(np.int32)}
    reader.connection.register("batch", batch | {"row_no": np.arange(len(batch["day"]))})
    found = reader.fetch_arrays("live/repeats", run_id=run_id, calibration_no=calibration_no)
    is_new, is_late = np.ones(len(batch["day"]), bool), np.zeros(len(batch["day"]), bool)
    is_new[found["row_no"][found["is_repeat"]]] = False
    is_late[found["row_no"][~found["is_repeat"]]] = True
    return is_new, is_late & is_new


def valuation_parts(issued: Columns, intervals: Intervals, rows: Ints, numbers: Ints) -> list[Part]:
    """The intervals at `rows`, under these valuation numbers."""
    prediction = intervals.prediction
    columns = issued | {
        "group_no": intervals.groups,
        "base_low": prediction.low,
        "base_high": prediction.high,
        "spread": prediction.spread,
    }
    given = {name: values[rows] for name, values in columns.items() if values is not None}
    folds = Part("stored_valuation_folds")
    if intervals.fold_valuations is not None:
        for fold, valuations in enumerate(intervals.fold_valuations[rows].T):
            folds.add(
                {"valuation_no": numbers, "fold": np.full(len(rows), fold), "valuation": valuations}
            )
    return [Part("stored_valuations").add({"valuation_no": numbers} | given), folds]


def member_part(subgroups: Subgroups, codes: list[Ints], rows: Ints, numbers: Ints) -> Part:
    part = Part("stored_valuation_members")
    part.add({"valuation_no": numbers, "subgroup_no": np.zeros_like(numbers)})
    for positions, subgroup_nos in zip(codes, subgroups.numbers, strict=True):
        is_member = positions[rows] >= 0
        members = subgroup_nos[positions[rows][is_member]]
        part.add({"valuation_no": numbers[is_member], "subgroup_no": members})
    return part


def feature_parts(run: LiveRun, unsold: Unsold, rows: Ints, numbers: Ints) -> list[Stamped]:
    column_nos = column_numbers(run.audit.sales)
    parts = []
    for kind, as_values in (("number", as_numbers), ("label", cells)):
        columns = [
            column
            for column in unsold.columns.values()
            if (column.kind == "category") == (kind == "label")
        ]
        if columns:
            features = {
                "valuation_no": np.tile(numbers, len(columns)),
                "column_no": np.array([column_nos[c.name] for c in columns]).repeat(len(rows)),
                kind: np.concatenate([as_values(column)[rows] for column in columns]),
            }
            part = Part("stored_valuation_features").add(features)
            parts += stamp([part], run_id=run.run_id, kind=kind)
    return parts
