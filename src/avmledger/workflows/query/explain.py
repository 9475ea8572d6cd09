"""`explain`: one property's part in a run, and one of its intervals step by step."""

import math
from collections.abc import Mapping
from datetime import date
from typing import Any, TypedDict

lazy from numpy import array

from avmledger.errors import InputError
from avmledger.ledger.connection import quoted
from avmledger.ledger.reader import Reader, Row, first, without
from avmledger.ledger.row_types import Term
from avmledger.ledger.store import LedgerFile
from avmledger.options.ledger import ExplainOptions
from avmledger.workflows.features import DAYS_IN_YEAR
from avmledger.workflows.live import history
lazy from avmledger.workflows.live.spelling import as_recorded


class ExplainedRun(TypedDict):
    run_id: int
    model: str
    method: str
    level: float
    is_log_scale: bool
    dataset_id: int
    dataset: str
    table_name: str
    name: str | None
    is_from_fsd: bool


class Sale(TypedDict):
    sale_no: int
    source_row: int
    property_id: str
    sold_on: date | None
    price: float


class Membership(TypedDict):
    only_regime: str | None
    dimension: str
    subgroup: str
    kind: str
    subgroup_no: int


def explain(options: ExplainOptions, ledger: LedgerFile) -> Row:
    with ledger.read() as reader:
        told = property_history(reader, options.run, str(options.property_id).strip())
        if options.split is not None:
            add_steps(reader, told, options.split)
    return told


def property_history(reader: Reader, wanted_run: int | None, property_id: str) -> Row:
    run_id = reader.run_id(wanted_run)
    [run] = reader.fetch(ExplainedRun, "explain/run", run_id=run_id)
    key = {"dataset_id": run["dataset_id"], "property_id": property_id}
    sales = [_history(reader, run, sale) for sale in reader.select(Sale, "sales", "sale_no", **key)]
    issued = history.issued_intervals(reader, run_id, property_id)
    settled = reader.select(
        Row, "settlements", "settlement_no", run_id=run_id, property_id=property_id
    )
    declined = reader.select(
        Row, "declined_orders", "valuation_no", run_id=run_id, property_id=property_id
    )
    if not (sales or issued or settled or declined):
        [recorded] = as_recorded(reader, array([property_id], object), run_id)
        if recorded != property_id:
            return property_history(reader, run_id, recorded)
        [nearest] = reader.fetch(
            Row, "explain/nearest_id", **key | {"property_id": property_id[:200]}
        )
        raise InputError(
            f"Run {run_id} has no property '{property_id}': "
            f"the nearest is '{nearest['property_id']}'."
        )
    live = {"valuations": issued, "declined": declined, "settlements": settled}
    return {"run": run, "property_id": property_id, "sales": sales, **live}


def add_steps(reader: Reader, told: Row, split_no: int) -> None:
    """Give a history's sales, and the intervals issued from this split, their `steps` in it."""
    run_id = told["run"]["run_id"]
    last = reader.last("splits", "split_no", run_id=run_id)
    if not 0 <= split_no <= last:
        raise InputError(f"Run {run_id} has no split {split_no}: they go from 0 to {last}.")
    for sale in told["sales"]:
        sale["steps"] = _steps(reader, run_id, sale, split_no)
    for interval in told["valuations"]:
        if interval["split_no"] == split_no and not interval["is_claimed"]:
            interval["steps"] = _issued_steps(reader, interval)


def contributions(terms: list[Term], values: Mapping[str, Any]) -> list[Row]:
    """What each feature adds to a linear valuation. A category's 0/1 terms count together."""
    by_feature: dict[str | None, Row] = {}
    for term in terms:
        feature = term["feature"]
        value = 1.0 if feature is None else values[feature]
        if term["category"] is not None:
            number = float(value == term["category"])
        elif isinstance(value, date):
            number = 1970 + (value - date(1970, 1, 1)).days / DAYS_IN_YEAR
        else:
            number = term["train_mean"] if value is None else value
        added = term["coefficient"] * (number - term["train_mean"]) / term["train_sd"]
        shown = ("train_mean", "train_sd", "coefficient")
        row = by_feature.setdefault(
            feature,
            {"term": feature or "intercept", "value": value, "contribution": 0.0}
            | {name: term.get(name) if term["category"] is None else None for name in shown},
        )
        row["contribution"] += added
    return [
        *by_feature.values(),
        *_limit(terms, sum(r["contribution"] for r in by_feature.values())),
    ]


def _limit(terms: list[Term], total: float) -> list[Row]:
    """The step that brings a sum on the log scale back within the fit's limits, if it needs one."""
    lowest, highest = (terms[0]["lowest"], terms[0]["highest"]) if terms else (None, None)
    if lowest is None or highest is None or math.log(lowest) <= total <= math.log(highest):
        return []
    limit = lowest if total < math.log(lowest) else highest
    unused = dict.fromkeys(("train_mean", "train_sd", "coefficient"))
    step = math.log(limit) - total
    return [{"term": "(held at the limit)", "value": limit, "contribution": step, **unused}]


def _history(reader: Reader, run: ExplainedRun, sale: Sale) -> Row:
    key = {"run_id": run["run_id"], "sale_no": sale["sale_no"]}
    [columns] = reader.select(Row, f"ledger.{quoted(run['table_name'])}", sale_no=sale["sale_no"])
    return {
        **sale,
        "columns": without(columns, "sale_no"),
        "subgroups": reader.select(Membership, "subgroup_members", "subgroup_no", **key),
        "claim": first(reader.select(Row, "claims", **key)),
        "splits": reader.fetch(Row, "explain/roles", **key),
    }


def _threshold(reader: Reader, run_id: int, split_no: int, group_no: int) -> Row | None:
    """With the calibration sale whose score it is."""
    key = {"run_id": run_id, "split_no": split_no, "group_no": group_no}
    threshold = first(reader.select(Row, "thresholds", **key))
    if threshold is not None and math.isfinite(threshold["q"]):
        threshold["set_by"] = first(reader.fetch(Row, "explain/threshold_sale", **key))
    return threshold


def _terms(reader: Reader, run_id: int, split_no: int, values: Mapping[str, Any]) -> list[Row]:
    terms = reader.select(Term, "coefficients", "term_no", run_id=run_id, split_no=split_no)
    return contributions(terms, values)


def _market(reader: Reader, run_id: int, split_no: int, day: date, valuation: float) -> Row | None:
    """The level that moved a valuation of this day, if the split follows the market."""
    key = {"run_id": run_id, "split_no": split_no}
    if reader.last("market_levels", "sold_on", **key) is None:
        return None
    found = first(reader.fetch(Row, "explain/market_level", before=day, **key))
    market = found or {"n_known": 0, "factor": 1.0}
    return market | {"unmoved": valuation / market["factor"]}


def _issued_steps(reader: Reader, interval: Row) -> Row:
    run_id, split_no = interval["run_id"], interval["split_no"]
    threshold = history.threshold_in_force(reader, interval)
    if threshold is not None and not threshold["set_in"]:
        threshold = _threshold(reader, run_id, split_no, interval["group_no"])
    return {
        "terms": _terms(reader, run_id, split_no, interval["columns"]),
        "market": _market(reader, run_id, split_no, date.max, interval["base_valuation"]),
        "threshold": threshold,
    }


def _steps(reader: Reader, run_id: int, sale: Row, split_no: int) -> Row:
    [split] = reader.select(Row, "splits", run_id=run_id, split_no=split_no)
    role = next((row["role"] for row in sale["splits"] if row["split_no"] == split_no), None)
    key = {"run_id": run_id, "split_no": split_no, "sale_no": sale["sale_no"]}
    view = "tested_sales" if role == "test" else "calibration_scores"
    result = first(reader.select(Row, view, **key))
    if result is None:
        return {**split, "role": role}
    return {
        **split,
        "role": role,
        "result": result,
        "terms": _terms(reader, run_id, split_no, sale["columns"]),
        "market": _market(reader, run_id, split_no, sale["sold_on"], result["valuation"]),
        "threshold": _threshold(reader, run_id, split_no, result["group_no"]),
        "fold_valuations": reader.select(history.FoldValuation, "fold_valuations", "fold", **key),
    }
