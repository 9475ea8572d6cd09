"""From valuations and the thresholds in force to issued intervals, and their rows."""

from dataclasses import replace

import numpy as np

from avmledger.arrays import Flags, Ints
from avmledger.audit import conformal
from avmledger.audit.predictive import Distribution
from avmledger.audit.results import Intervals
from avmledger.ledger.part import Part, Stamped, stamp
from avmledger.ledger.reader import Reader
from avmledger.workflows.dataset_rows import cells
from avmledger.workflows.features import as_numbers
from avmledger.workflows.live.calibration import Calibration, LiveSplit, rows_of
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
    if fitted and fitted.fold_valuations is not None and not calibration.is_renewed.any():
        return replace(fitted, groups=groups)
    if thresholds.band_edges is not None:
        groups = conformal.value_bands(thresholds.band_edges, prediction.valuation)
    elif dimension := calibration_dimension(run.audit):
        groups = codes_in(dimension, unsold.columns[dimension.name])
    q = conformal.thresholds_for(thresholds.q, groups)
    bounds = conformal.bounds(prediction, q, run.record["is_log_scale"])
    lower, upper = (calibration.market_factor * bound for bound in bounds)
    if unsold.claimed:
        lower, upper = unsold.claimed.lower, unsold.claimed.upper
    return Intervals(np.arange(len(groups)), prediction, lower, upper, groups)


def chances(
    run: LiveRun, unsold: Unsold, intervals: Intervals, split: LiveSplit, calibration: Calibration
) -> Columns:
    """The FSD and the probabilities. Beside a supplier's own range stand its own FSD and score."""
    assert intervals.groups is not None
    distribution = Distribution(
        calibration.calibrating(split),
        calibration.thresholds.q,
        intervals.prediction,
        intervals.groups,
        run.record["is_log_scale"],
    )
    if unsold.claimed:
        columns = {"fsd": unsold.claimed.fsd, "p_within_10": unsold.claimed.confidence}
    else:
        columns = {"fsd": distribution.fsd(), "p_within_10": distribution.within(0.1)}
    if unsold.below is not None:
        chance = distribution.below(unsold.below / calibration.market_factor)
        columns |= {"below": unsold.below, "p_below": chance}
    return columns


def compare_with_ledger(
    reader: Reader, run_id: int, calibration_no: int, issued: Columns
) -> tuple[Flags, Flags]:
    """Which rows are new, and which come too late for a sale that is already settled."""
    n_rows = len(issued["valuation"])
    is_new, is_late = np.ones(n_rows, bool), np.zeros(n_rows, bool)
    if n_rows:
        names = ("valuation", "lower_bound", "upper_bound", "p_within_10", "below")
        _register(reader, {"below": np.full(n_rows, np.nan)} | issued, *names)
        found = reader.fetch_arrays("live/repeats", run_id=run_id, calibration_no=calibration_no)
        is_new[found["row_no"][found["is_repeat"]]] = False
        is_late[found["row_no"][~found["is_repeat"]]] = True
    return is_new, is_late & is_new


def new_declines(reader: Reader, run_id: int, declined: Columns) -> Columns:
    if not len(declined["state"]):
        return declined
    _register(reader, declined)
    return rows_of(declined, reader.fetch_arrays("live/new_declines", run_id=run_id)["row_no"])


def _register(reader: Reader, orders: Columns, *names: str) -> None:
    days = orders["valued_on"].astype(np.int32)
    batch = {name: orders[name] for name in ("property_id", *names)}
    reader.connection.register("batch", batch | {"day": days, "row_no": np.arange(len(days))})


def last_number(reader: Reader, run_id: int) -> int:
    tables = ("stored_valuations", "stored_declined_orders")
    return max(reader.last(table, "valuation_no", run_id=run_id) or 0 for table in tables)


def valuation_parts(
    run: LiveRun, issued: Columns, intervals: Intervals, rows: Ints, numbers: Ints
) -> list[Part]:
    """The intervals at `rows`, under these valuation numbers."""
    prediction = intervals.prediction
    columns = issued | {
        "valuation": prediction.valuation,
        "market_factor": None,  # The calibration has it.
        "is_claimed": np.full(len(prediction.valuation), run.has_ranges),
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
