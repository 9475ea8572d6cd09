"""The live split: which of a run's sales train its issued valuations, and which calibrate them."""

import numpy as np

from avmledger.audit.fitting import Calibrated, calibrate
from avmledger.audit.methods import is_light
from avmledger.audit.models import SUPPLIED
from avmledger.audit.problem import CALIBRATION, TRAIN, Properties, Split
from avmledger.audit.results import Intervals
from avmledger.audit.splits import live_split
from avmledger.ledger.reader import Reader
from avmledger.workflows.plan import MIN_SALES, Audit
from avmledger.workflows.split_rows import Tables, assignment_rows, calibration_rows
from avmledger.workflows.workers import Workers

# The methods that need nothing from a fit but the valuation.
PLAIN_METHODS = ("absolute", "log")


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


def fit_and_value(audit: Audit, properties: Properties) -> tuple[Calibrated, Tables, Intervals]:
    """The calibrated model, the split's rows less their split_no, and the properties' intervals."""
    # Through a worker, so that the fit runs on one thread and gives the same digits each time.
    [fitted] = Workers(1).map(_fit_and_value, audit, [properties], is_light(audit.problem.recipe))
    return fitted


def _fit_and_value(audit: Audit, properties: Properties) -> tuple[Calibrated, Tables, Intervals]:
    problem, split = audit.problem, split_of(audit)
    model = calibrate(problem.properties, problem.price, problem.recipe, split)
    tables = assignment_rows(split, problem.sale_nos)
    tables |= calibration_rows(problem, model.terms, model.scores, model.thresholds)
    return model, tables, model.intervals(properties, np.arange(len(properties)))


def recorded_split_no(reader: Reader, run_id: int) -> int | None:
    found: int | None = reader.value(
        "select split_no from stored_splits where run_id = ? and regime = 'live'", [run_id]
    )
    return found
