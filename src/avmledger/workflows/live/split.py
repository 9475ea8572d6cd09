"""The live split: which of a run's sales train its issued valuations, and which calibrate them."""

import numpy as np

from avmledger.audit.fitting import Calibrated, calibrate
from avmledger.audit.models import SUPPLIED
from avmledger.audit.problem import CALIBRATION, TRAIN, Split
from avmledger.audit.splits import live_split
from avmledger.ledger.reader import Reader
from avmledger.workflows.plan import MIN_SALES, Audit
from avmledger.workflows.split_rows import Tables, assignment_rows, calibration_rows


def split_of(audit: Audit) -> Split:
    problem, sold_on = audit.problem, audit.sales.sold_on
    if problem.held_out is not None:
        # A sale that helped to choose the model would flatter it as a calibration sale.
        roles = np.full(len(problem.price), TRAIN, np.uint8)
        roles[problem.held_out] = CALIBRATION
        return Split("live", None, roles)
    dates = None if sold_on is None else sold_on[problem.sale_nos - 1]
    if dates is not None and np.count_nonzero(~np.isnat(dates)) < MIN_SALES:
        dates = None
    trains = problem.recipe.model != SUPPLIED
    return live_split(len(problem.price), dates, problem.properties.property_codes, trains)


def fit(audit: Audit, split: Split) -> tuple[Calibrated, Tables]:
    """The calibrated model, and the split's rows without their split_no."""
    problem = audit.problem
    model = calibrate(problem.properties, problem.price, problem.recipe, split)
    tables = assignment_rows(split, problem.sale_nos)
    return model, tables | calibration_rows(problem, model.terms, model.scores, model.thresholds)


def recorded_split_no(reader: Reader, run_id: int) -> int | None:
    found: int | None = reader.value(
        "select split_no from stored_splits where run_id = ? and regime = 'live'", [run_id]
    )
    return found
