"""The thresholds in force for a run's issued intervals: first the live split's, then renewals."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit import conformal
from avmledger.audit.monitoring import alarm_settings
from avmledger.audit.results import Prediction, Thresholds
from avmledger.errors import InputError
from avmledger.ledger.part import Part
from avmledger.ledger.reader import Reader, Row, first
from avmledger.wording import counted
from avmledger.workflows.live.model import Appraisal, LiveRun, check_refit
from avmledger.workflows.live.subgroups import Subgroups
from avmledger.workflows.run.split_rows import joined

# A renewal reaches back at least far enough to expect this many misses in each group.
_FEWEST_MISSES = 5


@dataclass(frozen=True)
class Calibration:
    calibration_no: int
    split_no: int
    thresholds: Thresholds
    parts: list[Part] = field(default_factory=list)  # Its rows, if it is not yet recorded.
    n_settled_sales: int = 0  # Those behind it, if it is a renewal that is not yet recorded.


def in_force(reader: Reader, run: LiveRun, appraisal: Appraisal | None) -> Calibration | None:
    """The latest recorded calibration, once any refit has been found to agree with it."""
    key = {"run_id": run.run_id}
    latest = first(reader.select(Row, "stored_calibrations", "calibration_no desc", **key))
    if latest is None:
        return None
    if appraisal is not None and appraisal.split_tables is not None:
        check_refit(reader, run.run_id, latest["split_no"], appraisal.split_tables)
    key["calibration_no"] = latest["calibration_no"]
    found = reader.select_arrays("live_thresholds", "group_no", **key)
    edges = np.ma.getdata(found["valuation_up_to"])[:-1]
    is_banded = run.audit.inputs.recipe.by_value_band
    thresholds = Thresholds(found["m"], found["k"], found["q"], edges if is_banded else None)
    return Calibration(latest["calibration_no"], latest["split_no"], thresholds)


def initial(
    reader: Reader, run: LiveRun, subgroups: Subgroups, appraisal: Appraisal
) -> Calibration:
    model, tables = appraisal.model, appraisal.split_tables
    assert model is not None and tables is not None
    split_no = reader.last("stored_splits", "split_no", run_id=run.run_id) + 1
    calibration = Calibration(0, split_no, model.thresholds)
    scores = model.scores
    mixes = _mixes(
        run,
        subgroups,
        len(model.thresholds.q),
        run.audit.inputs.sale_nos[scores.rows],
        scores.prediction.valuation,
        np.zeros(len(scores.rows), int) if scores.groups is None else scores.groups,
    )
    parts = [Part(table).add(rows) for table, rows in joined([(split_no, tables)]).items()]
    parts += _own_parts(run, subgroups, calibration, mixes, run.latest_sold_on)
    return replace(calibration, parts=parts)


def renewed(
    reader: Reader, run: LiveRun, subgroups: Subgroups, current: Calibration | None
) -> Calibration:
    """New thresholds from settled sales, or `current` if none has come in since it was renewed."""
    level, run_id = run.audit.inputs.recipe.level, run.run_id
    if current is not None and current.calibration_no and not _has_news(reader, run_id):
        return current
    sales = _recent_sales(reader, run, current) if current else {}
    n_sales = len(sales.get("price", ()))
    too_few = InputError(
        f"Run {run_id} has {counted(n_sales, 'scored sale')}, and a threshold needs "
        f"{math.ceil(level / (1 - level))} in one calibration group: settle more first."
    )
    if current is None or not n_sales:
        raise too_few
    old, groups = current.thresholds, sales["group_no"]
    prediction = Prediction(sales["valuation"], sales["low"], sales["high"], sales["spread"])
    scores = conformal.scores(prediction, sales["price"], run.record["is_log_scale"])
    new = conformal.thresholds(scores, level, groups, len(old.q))
    is_renewed = np.isfinite(new.q)
    if not is_renewed.any():
        raise too_few
    m, k, q = (np.where(is_renewed, getattr(new, name), getattr(old, name)) for name in "mkq")
    number, used = current.calibration_no + 1, is_renewed[groups]
    calibration = Calibration(number, current.split_no, replace(old, m=m, k=k, q=q))
    thresholds = {"group_no": np.arange(len(q)), "m": m, "k": k, "q": q}
    scored = {name: sales[name] for name in ("settlement_no", "valuation_no")} | {"score": scores}
    columns = ("sale_no", "valuation", "group_no")
    original = reader.select_arrays(
        "calibration_scores", "sale_no", columns, run_id=run_id, split_no=current.split_no
    )
    mixes = _mixes(run, subgroups, len(q), *original.values())
    parts = [
        Part("stored_live_thresholds").add({n: v[is_renewed] for n, v in thresholds.items()}),
        Part("stored_live_scores").add({name: values[used] for name, values in scored.items()}),
        *_own_parts(run, subgroups, calibration, mixes, sales["sold_on"][used].max()),
    ]
    return replace(calibration, parts=parts, n_settled_sales=int(used.sum()))


def _has_news(reader: Reader, run_id: int) -> bool:
    scored_in = reader.last("stored_matches", "entry_no", run_id=run_id, outcome="scored") or 0
    return bool(scored_in > reader.last("stored_calibrations", "entry_no", run_id=run_id))


def _recent_sales(reader: Reader, run: LiveRun, current: Calibration) -> dict[str, np.ndarray]:
    fewest = math.ceil(_FEWEST_MISSES / (1 - run.audit.inputs.recipe.level))
    return reader.fetch_arrays(
        "live/recent_sales", run_id=run.run_id, split_no=current.split_no, fewest=fewest
    )


def _mixes(
    run: LiveRun,
    subgroups: Subgroups,
    n_groups: int,
    sale_nos: Ints,
    valuation: Floats,
    groups: Ints,
) -> list[Ints]:
    """For each dimension, the live split's calibration sales by subgroup and calibration group."""
    known = run.audit.sales.columns
    columns = {
        name: replace(known[name], values=known[name].values[sale_nos - 1])
        for name in {dimension.name for dimension in subgroups.dimensions}
    }
    return [
        np.bincount(codes * n_groups + groups, minlength=len(numbers) * n_groups).reshape(
            len(numbers), n_groups
        )
        for codes, numbers in zip(
            subgroups.codes(valuation, columns), subgroups.numbers, strict=True
        )
    ]


def _own_parts(
    run: LiveRun,
    subgroups: Subgroups,
    calibration: Calibration,
    mixes: list[Ints],
    latest_sold_on: np.datetime64,
) -> list[Part]:
    level, budget = run.audit.inputs.recipe.level, run.false_alarm_rate
    m, clusters = calibration.thresholds.m, run.audit.clusters
    settings = alarm_settings(m, level, budget, mixes, clusters, run.design_effect)
    limits = {
        "subgroup_no": np.concatenate([[0], *subgroups.numbers]),
        "allowance": [setting.allowance for setting in settings],
        "alarm_limit": [setting.limit for setting in settings],
    }
    row = {"split_no": calibration.split_no, "latest_sold_on": latest_sold_on}
    return [Part.of_rows("stored_calibrations", [row]), Part("stored_alarm_limits").add(limits)]
