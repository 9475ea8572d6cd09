"""`explain`: one property's part in a run, and one of its intervals step by step."""

import math
from collections.abc import Mapping
from datetime import date
from typing import Any

from avmledger.errors import InputError
from avmledger.ledger.connection import quoted
from avmledger.ledger.reader import Reader, Row
from avmledger.workflows.features import DAYS_IN_YEAR
from avmledger.workflows.live import history


def explain(reader: Reader, property_id: str, run_id: int | None, split_no: int | None) -> Row:
    run_id = reader.run_id(run_id)
    [run] = reader.rows(
        "select run_id, model, method, level, is_log_scale, dataset_id, name as dataset, "
        "table_name "
        f"from runs inner join datasets using (dataset_id) where run_id = {run_id}"
    )
    if split_no is not None:
        last = reader.value(f"select max(split_no) from splits where run_id = {run_id}")
        if not 0 <= split_no <= last:
            raise InputError(f"Run {run_id} has no split {split_no}: they go from 0 to {last}.")
    sales = _sales_of(reader, run["dataset_id"], property_id.strip())
    issued = history.issued_intervals(reader, run, property_id.strip())
    settled = history.settled_sales(reader, run_id, property_id.strip())
    if not (sales or issued or settled):
        raise InputError(
            f"Run {run_id} has no property '{property_id}'{_like(reader, run, property_id.strip())}"
        )
    for sale in sales:
        key = f"run_id = {run_id} and sale_no = {sale['sale_no']}"
        [sale["columns"]] = reader.rows(
            f"select * exclude (sale_no) from ledger.{quoted(run['table_name'])} "
            f"where sale_no = {sale['sale_no']}"
        )
        sale["subgroups"] = reader.rows(
            f"select only_regime, dimension, subgroup from subgroup_members where {key} "
            "order by subgroup_no"
        )
        sale["claim"] = reader.row(f"select * from claims where {key}")
        sale["splits"] = _roles(reader, run_id, key)
        if split_no is not None:
            sale["steps"] = _steps(reader, run, sale, split_no)
    for interval in issued:
        if interval["split_no"] == split_no:
            interval["steps"] = _issued_steps(reader, interval)
    live = {"valuations": issued, "settlements": settled}
    return {"run": run, "property_id": property_id.strip(), "sales": sales, **live}


def contributions(terms: list[Row], values: Mapping[str, Any]) -> list[Row]:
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
            | {name: term[name] if term["category"] is None else None for name in shown},
        )
        row["contribution"] += added
    return list(by_feature.values())


def threshold_of(reader: Reader, run_id: int, split_no: int, group_no: int) -> Row | None:
    """A threshold, with the calibration sale whose score it is."""
    key = f"run_id = {run_id} and split_no = {split_no} and group_no = {group_no}"
    threshold = reader.row(f"select * from thresholds where {key}")
    if threshold is not None and math.isfinite(threshold["q"]):
        threshold["set_by"] = reader.row(
            f"""
            select sale_no, property_id, price, valuation
            from calibration_scores inner join runs using (run_id)
            inner join sales using (dataset_id, sale_no)
            where {key} and score = ? order by sale_no limit 1
            """,
            [threshold["q"]],
        )
    return threshold


def _sales_of(reader: Reader, dataset_id: int, property_id: str) -> list[Row]:
    return reader.rows(
        "select sale_no, source_row, property_id, sold_on, price from sales "
        f"where dataset_id = {dataset_id} and property_id = ? order by sale_no",
        [property_id],
    )


def _like(reader: Reader, run: Row, property_id: str) -> str:
    closest = reader.value(
        f"select property_id from sales where dataset_id = {run['dataset_id']} order by "
        "ltrim(lower(property_id), '0') <> ltrim(lower($id), '0'), "
        "jaro_similarity(property_id, $id) desc, sale_no limit 1",
        {"id": property_id[:200]},
    )
    return f": the nearest is '{closest}'."


def _roles(reader: Reader, run_id: int, key: str) -> list[Row]:
    return reader.rows(
        f"""
        select
            split_no, regime, role, coalesce(tested.valuation, scored.valuation) as valuation,
            score, lower_bound, upper_bound, covered
        from (select split_no, role from assignments where {key})
        inner join (select split_no, regime from splits where run_id = {run_id}) using (split_no)
        left join (select * from stored_scores where {key}) as scored using (split_no)
        left join (select * from stored_intervals where {key}) as tested using (split_no)
        order by split_no
        """
    )


def _terms(reader: Reader, run_id: int, split_no: int) -> list[Row]:
    return reader.rows(
        f"select * from coefficients where run_id = {run_id} and split_no = {split_no} "
        "order by term_no"
    )


def _issued_steps(reader: Reader, interval: Row) -> Row:
    run_id, split_no = interval["run_id"], interval["split_no"]
    threshold = history.threshold_in_force(reader, interval)
    if threshold is not None and not threshold["set_in"]:
        threshold = threshold_of(reader, run_id, split_no, interval["group_no"])
    terms = contributions(_terms(reader, run_id, split_no), interval["columns"])
    return {"terms": terms, "threshold": threshold}


def _steps(reader: Reader, run: Row, sale: Row, split_no: int) -> Row:
    in_split = f"run_id = {run['run_id']} and split_no = {split_no}"
    key = f"{in_split} and sale_no = {sale['sale_no']}"
    [split] = reader.rows(f"select * from splits where {in_split}")
    role = next((row["role"] for row in sale["splits"] if row["split_no"] == split_no), None)
    steps = {**split, "role": role}
    view = "tested_sales" if role == "test" else "calibration_scores"
    result = reader.row(f"select * from {view} where {key}")
    if result is None:
        return steps
    return steps | {
        "result": result,
        "terms": contributions(_terms(reader, run["run_id"], split_no), sale["columns"]),
        "threshold": threshold_of(reader, run["run_id"], split_no, result["group_no"]),
        "fold_valuations": reader.rows(
            f"select fold, valuation from fold_valuations where {key} order by fold"
        ),
    }
