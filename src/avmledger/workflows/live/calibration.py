"""What turns a run's valuations into issued intervals: a live split, and a calibration on it."""

from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from avmledger.arrays import NO_DATE, Flags, Floats, Ints
from avmledger.audit import conformal
from avmledger.audit.results import Prediction, Thresholds
from avmledger.errors import InputError
from avmledger.ledger.part import Part
from avmledger.ledger.reader import Reader, Row
from avmledger.workflows.live.model import Appraisal, LiveRun
from avmledger.workflows.run.record import is_own_model
from avmledger.workflows.run.split_rows import Columns, joined
from avmledger.workflows.verify.replay_rows import first_difference

SCORED = ("group_no", "price", "valuation", "base_low", "base_high", "spread")


@dataclass(frozen=True)
class LiveSplit:
    split_no: int
    thresholds: Thresholds
    sales: Columns  # Those that calibrate, in order: SCORED, with sale_no and sold_on.
    parts: list[Part] = field(default_factory=list)  # Its rows, if it is not yet recorded.
    drift: float | None = None  # If it replaces another, the median change in their valuations.


@dataclass(frozen=True)
class Calibration:
    calibration_no: int
    market_factor: float
    aim: Fraction
    thresholds: Thresholds
    is_renewed: Flags  # For each group. The others have the live split's threshold.
    renewing: Columns  # SCORED for the sales behind the renewed groups, at the model's level.
    parts: list[Part] = field(default_factory=list)  # Its rows, if it is not yet recorded.

    def calibrating(self, split: LiveSplit) -> tuple[Prediction, Floats, Ints]:
        """The predictions, prices and groups of the sales behind every threshold."""
        kept = rows_of(split.sales, ~self.is_renewed[split.sales["group_no"]])
        sales = {name: np.concatenate([self.renewing[name], kept[name]]) for name in SCORED}
        return prediction_of(sales), sales["price"], sales["group_no"]


def prediction_of(sales: Columns) -> Prediction:
    return Prediction(sales["valuation"], sales["base_low"], sales["base_high"], sales["spread"])


def rows_of(columns: Columns, rows: Flags | Ints) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def live_split(
    reader: Reader, run: LiveRun, appraisal: Appraisal | None, recorded: list[Row]
) -> LiveSplit:
    """The recorded split of the model that is valuing, or else a new one.

    A recorded threshold says nothing about a model that now values differently.
    """
    split_nos = list(dict.fromkeys(row["split_no"] for row in reversed(recorded)))
    tables = None if appraisal is None else appraisal.split_tables
    for split_no in split_nos:
        if tables is None or not first_difference(reader, run.run_id, joined([(split_no, tables)])):
            return recorded_split(reader, run, split_no)
    if appraisal is None or appraisal.model is None or tables is None:
        raise InputError(f"Run {run.run_id} has issued no intervals: start with `avmledger value`.")
    scores = appraisal.model.scores
    prediction, ones = scores.prediction, np.ones(len(scores.rows))
    low, high = conformal.ends(prediction)
    sales = _with_prices(
        run,
        {
            "sale_no": run.audit.inputs.sale_nos[scores.rows],
            "group_no": np.zeros(len(ones), int) if scores.groups is None else scores.groups,
            "valuation": prediction.valuation,
            "base_low": low,
            "base_high": high,
            "spread": ones if prediction.spread is None else prediction.spread,
        },
    )
    drift = _drift(run, recorded_split(reader, run, split_nos[-1]), sales) if split_nos else None
    split_no = reader.last("stored_splits", "split_no", run_id=run.run_id) + 1
    parts = [Part(table).add(rows) for table, rows in joined([(split_no, tables)]).items()]
    return LiveSplit(split_no, appraisal.model.thresholds, sales, parts, drift)


def recorded_calibration(reader: Reader, run: LiveRun, split: LiveSplit, row: Row) -> Calibration:
    key = {"run_id": run.run_id, "calibration_no": row["calibration_no"]}
    found = reader.select_arrays("live_thresholds", "group_no", ("m", "k", "q", "set_in"), **key)
    is_renewed = found["set_in"] > 0
    renewing = rows_of(split.sales, np.empty(0, int))
    if is_renewed.any():
        renewing = reader.fetch_arrays("live/renewing_sales", **key)
    thresholds = Thresholds(found["m"], found["k"], found["q"], split.thresholds.band_edges)
    aim = Fraction(str(row["aim"]))
    return Calibration(
        row["calibration_no"], row["market_factor"], aim, thresholds, is_renewed, renewing
    )


def recorded_split(reader: Reader, run: LiveRun, split_no: int) -> LiveSplit:
    key = {"run_id": run.run_id, "split_no": split_no}
    found = reader.select_arrays("stored_thresholds", "group_no", **key)
    is_banded = run.audit.inputs.recipe.by_value_band
    edges = np.ma.getdata(found["valuation_up_to"])[:-1] if is_banded else None
    sales = _with_prices(run, reader.fetch_arrays("live/split_sales", **key))
    return LiveSplit(split_no, Thresholds(found["m"], found["k"], found["q"], edges), sales)


def _with_prices(run: LiveRun, sales: Columns) -> Columns:
    inputs, sold_on, sale_nos = run.audit.inputs, run.audit.sales.sold_on, sales["sale_no"]
    undated = np.full(len(sale_nos), NO_DATE)
    return sales | {
        "price": inputs.price[np.searchsorted(inputs.sale_nos, sale_nos)],
        "sold_on": undated if sold_on is None else sold_on[sale_nos - 1],
    }


def _drift(run: LiveRun, first: LiveSplit, refitted: Columns) -> float:
    """A user's code can change into a model that the audit does not speak for."""
    valuation, price = first.sales["valuation"], first.sales["price"]
    drift = float(np.median(np.abs(refitted["valuation"] - valuation) / price))
    is_far = drift > np.median(np.abs(valuation / price - 1)) + 1e-6
    if is_own_model(run.record["model"]) and (is_far or run.has_other_parameters):
        raise InputError(
            f"A refit of run {run.run_id} is not the model that was calibrated: its valuations "
            f"differ by a median of {drift:.1%}. Its code or settings have changed, so audit it "
            "again with `avmledger run`."
        )
    return drift
