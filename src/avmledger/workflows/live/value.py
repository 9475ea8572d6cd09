"""`value`: give properties with no price yet their intervals, and seal them as one entry."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avmledger.ledger.part import Stamped, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.live import ValueOptions
from avmledger.workflows.live import calibration as calibrations
from avmledger.workflows.live import issue
from avmledger.workflows.live.calibration import Calibration
from avmledger.workflows.live.model import Appraisal, LiveRun, appraise, load_run
from avmledger.workflows.live.novelty import outside_training
from avmledger.workflows.live.output import INTERVALS, write_table
from avmledger.workflows.live.properties import Unsold, read_unsold
from avmledger.workflows.live.subgroups import Subgroups
from avmledger.workflows.output import check_writable
from avmledger.workflows.run.split_rows import Columns


@dataclass(frozen=True)
class Valued:
    summary: Row
    intervals: Columns  # One for each usable row of the file, whether new or already sealed.


def value(options: ValueOptions, ledger: LedgerFile) -> Valued:
    """With no data, `recalibrate` only renews the thresholds."""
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
        calibration = calibrations.in_force(writer, run, appraisal)
        if options.recalibrate:
            calibration = calibrations.renewed(writer, run, subgroups, calibration)
        elif calibration is None and appraisal is not None:
            calibration = calibrations.initial(writer, run, subgroups, appraisal)
        assert calibration is not None
        valued, parts = Valued({}, {}), list[Stamped]()
        if unsold is not None and appraisal is not None:
            valued, parts = _issue(writer, run, subgroups, unsold, appraisal, calibration)
        parts += stamp(
            calibration.parts, run_id=run.run_id, calibration_no=calibration.calibration_no
        )
        kind = "recalibration" if calibration.n_settled_sales else "value"
        checkpoint = writer.append(kind, parts) if parts else writer.checkpoint
        summary = _about(writer, run, calibration) | valued.summary
    if output is not None:
        write_table(output, valued.intervals)
    return Valued(summary | {"is_new": bool(parts), "checkpoint": checkpoint}, valued.intervals)


def _issue(
    reader: Reader,
    run: LiveRun,
    subgroups: Subgroups,
    unsold: Unsold,
    appraisal: Appraisal,
    calibration: Calibration,
) -> tuple[Valued, list[Stamped]]:
    intervals = issue.intervals_of(run, unsold, appraisal, calibration)
    issued = unsold.usable.keys() | {
        "valued_on": unsold.valued_on,
        "valuation": intervals.prediction.valuation,
        "lower_bound": intervals.lower,
        "upper_bound": intervals.upper,
        "outside_training": outside_training(run, unsold),
    }
    number = calibration.calibration_no
    is_new, is_late = issue.compare_with_ledger(reader, run.run_id, number, issued)
    rows, parts = np.flatnonzero(is_new), []
    if len(rows):
        n_before = reader.last("stored_valuations", "valuation_no", run_id=run.run_id) or 0
        numbers = np.arange(1, len(rows) + 1, dtype=np.int32) + n_before
        codes = subgroups.codes(intervals.prediction.valuation, unsold.columns)
        own = issue.valuation_parts(issued, intervals, rows, numbers)
        own += [issue.member_part(subgroups, codes, rows, numbers), unsold.usable.file_part()]
        parts = stamp(own, run_id=run.run_id, calibration_no=number)
        parts += issue.feature_parts(run, unsold, rows, numbers)
    is_held = not unsold.held.isdisjoint(run.audit.sales.features)
    summary = {
        "n_valued": len(is_new),
        "n_new": len(rows),
        "n_outside_training": int(np.not_equal(issued["outside_training"], np.array(None)).sum()),
        "n_unbounded": int(np.isinf(intervals.upper).sum()),
        "n_after_settlement": int(is_late.sum()),
        "date_held_at": run.latest_sold_on.item() if is_held else None,
        "excluded": unsold.usable.excluded(),
        "skipped_conditions": unsold.skipped_conditions,
        "absent_groups": unsold.absent_groups,
    }
    return Valued(summary, issued), parts


def _about(reader: Reader, run: LiveRun, calibration: Calibration) -> Row:
    return {
        "run_id": run.run_id,
        "model": run.record["model"],
        "method": run.record["method"],
        "level": run.record["level"],
        "calibration_no": calibration.calibration_no,
        "n_calibration": int(calibration.thresholds.m.sum()),
        "n_recalibrated_on": calibration.n_settled_sales,
        "findings": reader.select(
            Row, "live_findings", "statistic, subgroup_no", run_id=run.run_id, verdict="fails"
        ),
    }
