"""`value`: give properties with no price yet their intervals, and seal them as one entry."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from avmledger.ledger.part import Part, Stamped, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.live import ValueOptions
from avmledger.workflows.live import issue
from avmledger.workflows.live.calibration import Calibration, live_split
from avmledger.workflows.live.model import Appraisal, appraise, load_run
from avmledger.workflows.live.monitor import live_findings
from avmledger.workflows.live.novelty import outside_training
from avmledger.workflows.live.output import INTERVALS, write_table
from avmledger.workflows.live.properties import Unsold, read_unsold
from avmledger.workflows.live.recalibration import Calibrations
from avmledger.workflows.live.spelling import as_recorded
from avmledger.workflows.live.subgroups import Subgroups
from avmledger.workflows.output import check_writable
from avmledger.workflows.run.split_rows import Columns


@dataclass(frozen=True)
class Valued:
    summary: Row
    intervals: Columns  # One for each usable row of the file, whether new or already sealed.


def value(options: ValueOptions, ledger: LedgerFile) -> Valued:
    """With no data, `recalibrate` only renews the calibration."""
    output = Path(options.output) if options.output else None
    if output is not None:
        check_writable(ledger, output, INTERVALS, options)
    ledger.require()
    ledger.check_recordable()
    run = load_run(ledger, options.run, options.model)
    unsold = None if options.data is None else read_unsold(options, run)
    appraisal = None if unsold is None else appraise(ledger, run, unsold.properties)
    with ledger.write() as writer:
        subgroups = Subgroups.of_run(writer, run.run_id, run.audit)
        recorded = writer.fetch(Row, "live/calibrations", run_id=run.run_id)
        split = live_split(writer, run, appraisal, recorded)
        calibrations = Calibrations(writer, run, subgroups, split, recorded)
        calibration = calibrations.bring_up_to_date(options.recalibrate)
        valued, parts = Valued({}, {}), list[Stamped]()
        if unsold is not None and appraisal is not None:
            valued, parts = _issue(writer, calibrations, calibration, unsold, appraisal)
        parts += stamp(split.parts, run_id=run.run_id)
        for added in calibrations.added:
            parts += stamp(added.parts, run_id=run.run_id, calibration_no=added.calibration_no)
        is_renewed = any(added.calibration_no for added in calibrations.added)
        kind = "recalibration" if is_renewed else "value"
        checkpoint = writer.append(kind, parts) if parts else writer.checkpoint
        summary = _about(writer, calibrations, calibration) | valued.summary
    if output is not None:
        write_table(output, valued.intervals)
    return Valued(summary | {"is_new": bool(parts), "checkpoint": checkpoint}, valued.intervals)


def _issue(
    reader: Reader,
    calibrations: Calibrations,
    calibration: Calibration,
    unsold: Unsold,
    appraisal: Appraisal,
) -> tuple[Valued, list[Stamped]]:
    run, subgroups, number = calibrations.run, calibrations.subgroups, calibration.calibration_no
    intervals = issue.intervals_of(run, unsold, appraisal, calibration)
    valuation = intervals.prediction.valuation
    given = unsold.usable.keys() | {
        "valued_on": unsold.valued_on,
        "valuation": valuation * calibration.market_factor,
        "lower_bound": intervals.lower,
        "upper_bound": intervals.upper,
        "outside_training": outside_training(run, unsold),
        "market_factor": np.full(len(valuation), calibration.market_factor),
        **issue.chances(run, unsold, intervals, calibrations.split, calibration),
    }
    # The output keeps the file's own ids, so that it can be joined back.
    issued = given | {"property_id": as_recorded(reader, given["property_id"], run.run_id)}
    is_new, is_late = issue.compare_with_ledger(reader, run.run_id, number, issued)
    rows, n_before = np.flatnonzero(is_new), issue.last_number(reader, run.run_id)
    own, parts = [], []
    if len(rows):
        numbers = np.arange(1, len(rows) + 1, dtype=np.int32) + n_before
        codes = subgroups.codes(valuation, unsold.columns)
        own += issue.valuation_parts(run, issued, intervals, rows, numbers)
        own.append(issue.member_part(subgroups, codes, rows, numbers))
        parts += issue.feature_parts(run, unsold, rows, numbers)
    if unsold.declined is not None:
        ids = as_recorded(reader, unsold.declined["property_id"], run.run_id)
        declined = issue.new_declines(reader, run.run_id, unsold.declined | {"property_id": ids})
        if n_declined := len(declined["state"]):
            numbered = {"valuation_no": np.arange(1, n_declined + 1) + n_before + len(rows)}
            own.append(Part("stored_declined_orders").add(declined | numbered))
    if own:
        parts += stamp([*own, unsold.usable.file_part()], run_id=run.run_id, calibration_no=number)
    is_held = not unsold.held.isdisjoint(run.audit.sales.features)
    summary = {
        "n_valued": len(is_new),
        "n_new": len(rows),
        "n_outside_training": int(np.not_equal(issued["outside_training"], np.array(None)).sum()),
        "n_unbounded": int(np.isinf(intervals.upper).sum()),
        "n_after_settlement": int(is_late.sum()),
        "n_dated_in_future": int((unsold.valued_on[rows] > np.datetime64(date.today())).sum()),
        "n_declined": 0 if unsold.declined is None else len(unsold.declined["state"]),
        "n_respelled": int((issued["property_id"] != given["property_id"]).sum()),
        "date_held_at": run.latest_sold_on.item() if is_held else None,
        "excluded": unsold.usable.excluded(),
        "skipped_conditions": unsold.skipped_conditions,
        "absent_groups": unsold.absent_groups,
    }
    return Valued(summary, given), parts


def _about(reader: Reader, calibrations: Calibrations, calibration: Calibration) -> Row:
    run, renewal = calibrations.run, calibrations.renewal
    reader.keep("alarms", [run.run_id])
    findings = live_findings(reader, run.run_id)
    answered = []
    if renewal is not None:
        answered = reader.fetch(Row, "live/answered_alarms", run_id=run.run_id)
    return {
        "run_id": run.run_id,
        "model": run.record["model"],
        "method": run.record["method"],
        "level": run.record["level"],
        "is_claimed": run.has_ranges,
        "calibration_no": calibration.calibration_no,
        "n_calibration": int(calibration.thresholds.m.sum()),
        "market_factor": calibration.market_factor,
        "aim": float(calibration.aim),
        "is_recalibrated": renewal is not None,
        "n_recalibrated_on": renewal["n_sales"] if renewal else 0,
        "n_wild_prices": renewal["n_wild"] if renewal else 0,
        "n_restated": calibrations.n_restated,
        "refit_drift": calibrations.split.drift,
        "answered_alarms": answered,
        "findings": [finding for finding in findings if finding["verdict"] == "fails"],
    }
