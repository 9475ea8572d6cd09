"""A recorded run, made ready to value new properties. No model is ever loaded from the ledger."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from avmledger.arrays import Ints
from avmledger.audit.dates import is_plausible
from avmledger.audit.fitting import Calibrated
from avmledger.audit.inputs import CALIBRATION, Properties, Split
from avmledger.audit.methods import is_light
from avmledger.audit.models import value_by_terms
from avmledger.audit.results import Intervals, Prediction, Terms
from avmledger.errors import InputError
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.row_types import RunRow, Term
from avmledger.ledger.store import LedgerFile
from avmledger.workflows.live.split import PLAIN_METHODS, fit_and_value, recorded_split_no, split_of
from avmledger.workflows.run.planning import PlannedRun
from avmledger.workflows.run.profile import has_ranges
from avmledger.workflows.run.record import environment, is_own_model, model_name, run_record
from avmledger.workflows.run.split_rows import Tables
from avmledger.workflows.verify.replay import planned


@dataclass(frozen=True)
class LiveRun:
    record: RunRow
    false_alarm_rate: float
    design_effect: float
    audit: PlannedRun
    split: Split

    @property
    def run_id(self) -> int:
        return self.record["run_id"]

    @property
    def has_ranges(self) -> bool:
        """Whether the run is a supplier's that claims ranges, which are then what is sealed."""
        return has_ranges(self.audit.options)

    @cached_property
    def environment(self) -> dict[str, str]:
        return environment(is_light(self.audit.inputs.recipe))

    @property
    def has_other_parameters(self) -> bool:
        """Whether the user's own model is set differently. An upgrade can change its defaults."""
        then, now = (
            json.loads(settings)["params"]
            for settings in (self.record["settings"], run_record(self.audit)["settings"])
        )
        audited_with = json.loads(self.record["environment"]).get("scikit-learn")
        is_upgraded = audited_with != self.environment.get("scikit-learn")
        return not is_upgraded and any(then[name] != now[name] for name in then.keys() & now.keys())

    def sale_rows(self, *roles: int) -> Ints:
        """Positions among all the dataset's sales, valued or not."""
        return self.audit.inputs.sale_nos[np.isin(self.split.roles, roles)] - 1

    @cached_property
    def latest_row(self) -> int | None:
        """The position of the last calibration sale, whose date stands in for every later one."""
        sold_on = self.audit.sales.sold_on
        if sold_on is None:
            return None
        rows = self.sale_rows(CALIBRATION)
        if np.isnat(sold_on[rows]).all():
            rows = np.arange(len(sold_on))
        # One date typed years ahead would otherwise carry the trend that far.
        if (plausible := is_plausible(sold_on[rows])).any():
            rows = rows[plausible]
        return int(rows[sold_on[rows].astype(np.int64).argmax()])

    @property
    def latest_sold_on(self) -> np.datetime64:
        sold_on, row = self.audit.sales.sold_on, self.latest_row
        return np.datetime64(None if sold_on is None or row is None else sold_on[row], "D")


@dataclass(frozen=True)
class Appraisal:
    """Valuations, and the fit behind them unless recorded coefficients were enough."""

    prediction: Prediction
    as_fitted: Intervals | None = None
    model: Calibrated | None = None
    split_tables: Tables | None = None


def load_run(ledger: LedgerFile, run_id: int | None, own_model: Any) -> LiveRun:
    with ledger.read() as reader:
        [record] = reader.select(RunRow, "runs", run_id=reader.run_id(run_id))
        false_alarm_rate = reader.last("stored_runs", "false_alarm_rate", run_id=record["run_id"])
        effects = reader.select(Row, "live_effects()", run_id=record["run_id"])
        _check_model(record, own_model)
        audit = planned(reader, record, own_model)
    design_effect = effects[0]["miss_effect"] if effects else 1.0
    return LiveRun(record, false_alarm_rate, design_effect, audit, split_of(audit))


def _check_model(record: RunRow, own_model: Any) -> None:
    name, given = record["model"], None if own_model is None else model_name(own_model)
    if given is None and is_own_model(name):
        raise InputError(
            f"The model of run {record['run_id']}, {name}, is not built in. "
            "If you trust that code, name it with --model."
        )
    if name == "supplied" and record["method"] not in PLAIN_METHODS:
        raise InputError(
            f"Run {record['run_id']} learnt its intervals around supplied values, which only a "
            "back-test can do: to issue intervals, audit them with --method log."
        )
    if given not in (None, name):
        raise InputError(f"The model of run {record['run_id']} is {name}, not {given}.")


def appraise(ledger: LedgerFile, run: LiveRun, properties: Properties) -> Appraisal:
    rows = np.arange(len(properties))
    if run.record["model"] == "ols" and run.record["method"] in PLAIN_METHODS:
        with ledger.read() as reader:
            terms = _recorded_terms(reader, run.run_id)
        if terms is not None:
            return Appraisal(
                Prediction(value_by_terms(terms, properties, rows, run.record["is_log_scale"]))
            )
    model, tables, intervals = fit_and_value(run.audit, properties)
    return Appraisal(intervals.prediction, intervals, model, tables)


def _recorded_terms(reader: Reader, run_id: int) -> Terms | None:
    split_no = recorded_split_no(reader, run_id)
    if split_no is None:
        return None
    rows = reader.select(Term, "stored_terms", "term_no", run_id=run_id, split_no=split_no)
    features, categories, *figures, lowest, highest = zip(*(r.values() for r in rows), strict=True)
    means, sds, coefficients = map(np.array, figures)
    limits = None if lowest[0] is None else (lowest[0], highest[0])
    return Terms(features, categories, means, sds, coefficients, limits)
