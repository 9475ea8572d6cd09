"""The live split: which of a run's sales train its issued valuations, and which calibrate them."""

import numpy as np

from avmledger.audit.fitting import Calibrated, calibrate
from avmledger.audit.inputs import CALIBRATION, TRAIN, Properties, Split
from avmledger.audit.methods import is_light
from avmledger.audit.models import SUPPLIED
from avmledger.audit.results import Intervals
from avmledger.audit.splits import live_split
from avmledger.ledger.reader import Reader
from avmledger.workflows.run.planning import MIN_SALES, PlannedRun
from avmledger.workflows.run.split_rows import Tables, assignment_rows, calibration_rows
from avmledger.workflows.workers import Workers

# The methods that need nothing from a fit but the valuation.
PLAIN_METHODS = ("absolute", "log")


def split_of(audit: PlannedRun) -> Split:
    inputs, sold_on = audit.inputs, audit.sales.sold_on
    if inputs.held_out is not None:
        # A sale that helped to choose the model would flatter it as a calibration sale.
        roles = np.full(len(inputs.price), TRAIN, np.uint8)
        roles[inputs.held_out] = CALIBRATION
        return Split("live", None, roles)
    dates = None if sold_on is None else sold_on[inputs.sale_nos - 1]
    if dates is not None and np.count_nonzero(~np.isnat(dates)) < MIN_SALES:
        dates = None
    trains = inputs.recipe.model != SUPPLIED
    return live_split(len(inputs.price), dates, inputs.properties.property_codes, trains)


def fit_and_value(
    audit: PlannedRun, properties: Properties
) -> tuple[Calibrated, Tables, Intervals]:
    """The calibrated model, the split's rows less their split_no, and the properties' intervals."""
    # Through a worker, so that the fit runs on one thread and gives the same digits each time.
    [fitted] = Workers(1).map(_fit_and_value, audit, [properties], is_light(audit.inputs.recipe))
    return fitted


def _fit_and_value(
    audit: PlannedRun, properties: Properties
) -> tuple[Calibrated, Tables, Intervals]:
    inputs, split = audit.inputs, split_of(audit)
    model = calibrate(inputs.properties, inputs.price, inputs.recipe, split)
    tables = assignment_rows(split, inputs.sale_nos)
    tables |= calibration_rows(inputs, model.terms, model.scores, model.thresholds)
    return model, tables, model.intervals(properties, np.arange(len(properties)))


def recorded_split_no(reader: Reader, run_id: int) -> int | None:
    found: int | None = reader.last("stored_splits", "split_no", run_id=run_id, regime="live")
    return found
